site_name: Kiln Manual
copyright: FURNITURE footer
repo_url: https://example.org/kiln
repo_name: FURNITURE repository
edit_uri: edit/
theme:
  name: material
  font: false
  features: [content.action.edit, content.code.copy, navigation.footer, navigation.tabs, navigation.top]
nav:
  - FURNITURE start: index.md
  - FURNITURE guide: firing.md
markdown_extensions:
  - admonition
  - def_list
  - footnotes
  - attr_list
  - toc: { permalink: true }
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.details
  - pymdownx.highlight: { anchor_linenums: true, line_spans: __span, pygments_lang_class: true }
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
  - pymdownx.tasklist: { custom_checkbox: true }
