format: jb-book
root: index
parts:
  - caption: Reddy and Vidyasagar
    chapters:
      - file: chapters/algorithm
      - file: chapters/options
      - file: chapters/as-printed
      - file: chapters/as-run
      - file: chapters/findings
  - caption: Your own problem
    chapters:
      - file: chapters/minimize
      - file: chapters/torch-optimisers
  - caption: Reference
    chapters:
      - file: chapters/reference/running
      - file: chapters/reference/package
      - file: chapters/reference/front-ends
      - file: chapters/reference/speed
