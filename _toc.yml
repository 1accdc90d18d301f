format: jb-book
root: index
parts:
  - caption: Reddy and Vidyasagar
    chapters:
      - file: chapters/algorithm
      - file: chapters/background
      - file: chapters/assumptions
      - file: chapters/theorem-1
      - file: chapters/options
      - file: chapters/variance
      - file: chapters/differences
      - file: chapters/schedules
      - file: chapters/exact
      - file: chapters/as-printed
      - file: chapters/as-run
      - file: chapters/findings
      - file: chapters/conclusions
  - caption: Agarwal
    chapters:
      - file: chapters/sg-method
      - file: chapters/strongly-convex
      - file: chapters/non-convex
      - file: chapters/bridge
  - caption: Beyond the papers (our own work)
    chapters:
      - file: chapters/contest
      - file: chapters/nesterov
      - file: chapters/rates
      - file: chapters/budget
      - file: chapters/own-method
      - file: chapters/large
      - file: chapters/explorers
  - caption: Your own problem
    chapters:
      - file: chapters/minimize
      - file: chapters/torch-optimisers
  - caption: Reference
    chapters:
      - file: chapters/ledger
      - file: chapters/reference/notation
      - file: chapters/reference/running
      - file: chapters/reference/package
      - file: chapters/reference/front-ends
      - file: chapters/reference/api
      - file: chapters/reference/speed
      - file: chapters/reference/bibliography
