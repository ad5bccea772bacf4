synthetic: {grid: 2, block: [4, 9], mix: {load: 1, atomic: 1}, pattern: random, footprint: 1 TiB}
