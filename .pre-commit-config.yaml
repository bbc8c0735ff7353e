# The tools are those in .venv, so that a hook and `make lint` never disagree.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: lint-imports
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        types: [python]
        pass_filenames: false
      - id: web-check
        name: Biome and tsc
        entry: npm --prefix web_client run check
        language: system
        files: ^web_client/.*\.(ts|tsx|css|json|mjs)$
        pass_filenames: false
      - id: bench-check
        name: Biome on the benchmark
        entry: sh -c 'cd infra/bench && ../../web_client/node_modules/.bin/biome ci .'
        language: system
        files: ^infra/bench/.*\.(js|json)$
        pass_filenames: false
