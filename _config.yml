title: Batch updating, rerun
author: the bsgd maintainers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, _build, build, .pytest_cache, .hypothesis, "**.ipynb_checkpoints"]

execute:
  # `make book` builds with a copy of this file in which "off" is replaced by force.
  # The copy sits beside it, since paths in it are relative to its folder.
  execute_notebooks: "off"
  timeout: 1800

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc]
  local_extensions:
    plotly_script: chapters/_ext
  config:
    autodoc_inherit_docstrings: false
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    default_role: literal
    html_static_path: [chapters/_static]
    html_css_files: [book.css]
    html_theme_options:
      navbar_persistent: []  # otherwise the phone menu is dead and search shows twice
    mathjax3_config:
      tex:
        packages: {"[-]": [noundefined]}  # an unknown macro is then an error that tests can see
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_merge_streams: true
    nb_render_markdown_format: myst
