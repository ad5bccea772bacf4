# Readers, reports and studies. generate.sh writes their inputs, each ten times the one before.
cases:
  - {name: 'start-up, all three models', command: run cluster.yaml ping-pong.yaml --set jobs.0.repeat=1}
  - name: YAML, 1,000 steps
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/steps-small.yaml
  - name: YAML, 10,000 steps
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/steps-large.yaml
  - name: YAML, 100,000 steps
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/steps-larger.yaml
  - name: 200 kernel steps at once
    command: run v100.yaml build/bench/inputs/kernels-small.yaml
  - name: 2,000 kernel steps at once
    command: run v100.yaml build/bench/inputs/kernels-large.yaml
  - name: 20,000 kernel steps at once
    command: run v100.yaml build/bench/inputs/kernels-larger.yaml
  - name: GOAL, 40 ranks
    command: >-
      run build/bench/inputs/ideal.yaml build/bench/inputs/ring-small.goal
      --set 'fabric.shape=[16, 16, 16]'
  - name: GOAL, 400 ranks
    command: >-
      run build/bench/inputs/ideal.yaml build/bench/inputs/ring-large.goal
      --set 'fabric.shape=[16, 16, 16]'
  - name: GOAL, 4,000 ranks
    command: >-
      run build/bench/inputs/ideal.yaml build/bench/inputs/ring-larger.goal
      --set 'fabric.shape=[16, 16, 16]'
  - name: Chakra, 8,000 nodes
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/chakra-small
  - name: Chakra, 80,000 nodes
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/chakra-large
  - name: Chakra, 800,000 nodes
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/chakra-larger
  - name: text report, 10 jobs
    command: run apenet.yaml build/bench/inputs/jobs-small.yaml
  - name: text report, 100 jobs
    command: run apenet.yaml build/bench/inputs/jobs-large.yaml
  - name: text report, 1,000 jobs
    command: run apenet.yaml build/bench/inputs/jobs-larger.yaml
  - name: HTML report, 10 jobs
    command: >-
      run apenet.yaml build/bench/inputs/jobs-small.yaml
      --html build/bench/inputs/scratch/run.html
  - name: HTML report, 100 jobs
    command: >-
      run apenet.yaml build/bench/inputs/jobs-large.yaml
      --html build/bench/inputs/scratch/run.html
  - name: HTML report, 1,000 jobs
    command: >-
      run apenet.yaml build/bench/inputs/jobs-larger.yaml
      --html build/bench/inputs/scratch/run.html
  - name: JSON report, 1,000 steps
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/steps-small.yaml --json -
  - name: JSON report, 10,000 steps
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/steps-large.yaml --json -
  - name: JSON report, 100,000 steps
    command: run build/bench/inputs/ideal.yaml build/bench/inputs/steps-larger.yaml --json -
  - name: timeline, 1,000 steps
    command: run apenet.yaml build/bench/inputs/steps-small.yaml --timeline /dev/stdout
  - name: timeline, 10,000 steps
    command: run apenet.yaml build/bench/inputs/steps-large.yaml --timeline /dev/stdout
  - name: timeline, 100,000 steps
    command: run apenet.yaml build/bench/inputs/steps-larger.yaml --timeline /dev/stdout
  - name: plot, 10,000 rows
    command: >-
      plot build/bench/inputs/table-small.csv --x size --y time_ns --by policy
      --out /dev/stdout
  - name: plot, 100,000 rows
    command: >-
      plot build/bench/inputs/table-large.csv --x size --y time_ns --by policy
      --out /dev/stdout
  - name: plot, 1,000,000 rows
    command: >-
      plot build/bench/inputs/table-larger.csv --x size --y time_ns --by policy
      --out /dev/stdout
  - name: sweep, 10 runs
    command: >-
      sweep build/bench/inputs/sweep-small.yaml
      --out "$(mktemp -d -p build/bench/inputs/scratch)"
  - name: sweep, 100 runs
    command: >-
      sweep build/bench/inputs/sweep-large.yaml
      --out "$(mktemp -d -p build/bench/inputs/scratch)"
  - name: sweep, 1,000 runs
    command: >-
      sweep build/bench/inputs/sweep-larger.yaml
      --out "$(mktemp -d -p build/bench/inputs/scratch)"
  # The first of a case's runs fills the store, so the quickest is one that only gathers.
  - name: CSV and page of 10 stored runs
    command: sweep build/bench/inputs/sweep-small.yaml --out build/bench/inputs/scratch/stored
  - name: CSV and page of 100 stored runs
    command: sweep build/bench/inputs/sweep-large.yaml --out build/bench/inputs/scratch/stored
  - name: CSV and page of 1,000 stored runs
    command: sweep build/bench/inputs/sweep-larger.yaml --out build/bench/inputs/scratch/stored
  - name: check, 10 claims
    command: check build/bench/inputs/claims-small.yaml --junit -
  - name: check, 100 claims
    command: check build/bench/inputs/claims-large.yaml --junit -
  - name: check, 1,000 claims
    command: check build/bench/inputs/claims-larger.yaml --junit -
