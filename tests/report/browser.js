// Appended to a report by browser.sh, which also defines `wanted`: texts that must be shown.
window.addEventListener("load", () => {
  const faults = wanted.filter((text) => !document.body.innerText.includes(text));
  const apart = (a, b) =>
    a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 2 || b.bottom <= a.top + 2;

  if (document.querySelector("img, link, iframe, [src], [href]") || document.scripts.length > 1)
    faults.push("the page loads or runs something");
  if (document.documentElement.scrollWidth > window.innerWidth) faults.push("it scrolls sideways");
  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")];
    const boxes = texts.map((text) => text.getBoundingClientRect());

    if (frame.width < 300 || /nan|inf/.test(svg.innerHTML)) faults.push("a chart is broken");
    boxes.forEach((box, i) => {
      if (box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom)
        faults.push("cut off: " + texts[i].textContent);
      if (!boxes.slice(0, i).every((other) => apart(box, other)))
        faults.push("overlaps: " + texts[i].textContent);
    });
  }
  document.body.appendChild(document.createElement("output")).textContent =
    faults.join("; ") || "fine";
});
