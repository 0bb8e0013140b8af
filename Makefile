PYTHON ?= python3
BIN := .venv/bin
# Agent CLIs run with loopback and nothing else.
ISOLATED := $(if $(filter Linux,$(shell uname)),tests/rig/loopback-only)
PYTEST := $(ISOLATED) $(BIN)/pytest -n 2 --dist loadgroup
# Or each worker compiles the package and every test again on each run.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test test-full test-confined test-latest test-real-model soak style lint bench screenshots translations schema package package-test source-test run-setup test-setup

run: run-setup
	$(BIN)/golutra-py $(FOLDER)

quick: style
	$(PYTEST) -q -m "not (agent_cli or slow or full)" $(ARGS)

test: lint
	$(PYTEST) -m "not full" $(ARGS)

test-full: lint .tools/aider/installed .tools/gitea/bin/gitea
	$(PYTEST) $(ARGS)

test-confined: test-setup .tools/aider/installed
	GOLUTRA_TEST_CONFINED=1 $(PYTEST) tests/e2e $(ARGS)
	GOLUTRA_TEST_CONFINED=1 $(PYTEST) -m agent_cli tests/remote tests/gui/remote

test-latest: test-setup .tools/aider/installed
	tests/rig/install-clis.sh .tools/latest latest
	GOLUTRA_TEST_CLIS=.tools/latest $(PYTEST) tests/e2e $(ARGS)

test-real-model: test-setup .tools/real-model/installed
	$(ISOLATED) $(BIN)/pytest tests/e2e/check_real_model.py $(ARGS)

soak: test-setup
	$(ISOLATED) $(BIN)/python -m tests.reliability.soak $(ARGS)
	$(ISOLATED) $(BIN)/python -m tests.reliability.soak_tasks
	$(ISOLATED) $(BIN)/python -m tests.reliability.soak_links

style: test-setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

lint: style
	for system in linux darwin win32; do $(BIN)/mypy --platform $$system --cache-dir .mypy_cache/$$system || exit; done

bench: test-setup
	@for file in tests/benchmarks/bench_$(or $(ONLY),*).py; do \
		echo "== $$file"; $(ISOLATED) $(BIN)/python -m tests.benchmarks.$$(basename $$file .py) || exit; \
	done

screenshots: test-setup
	$(ISOLATED) $(BIN)/python -m tests.screenshots

translations: run-setup
	$(BIN)/python -m tests.translations

schema: run-setup
	$(BIN)/python -m tests.protocol_schema

package:
	PYTHON=$(PYTHON) packaging/build.sh

package-test: package test-setup
	tests/packaging/installers.sh

source-test: test-setup
	tests/packaging/from-source.sh $(PYTHON)

run-setup:
	@packaging/debian-packages.sh run
	@$(MAKE) -s .venv/installed

test-setup:
	@packaging/debian-packages.sh test
	@$(MAKE) -s .venv/installed .tools/clis/installed .tools/wheels/downloaded .tools/github/api.github.com.json
	@tests/rig/powershell.sh
	@tests/rig/sshd.sh

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

.tools/clis/installed: tests/rig/package.json tests/rig/install-clis.sh
	tests/rig/install-clis.sh $(@D)

.tools/aider/installed: tests/rig/install-aider.sh
	tests/rig/install-aider.sh $(PYTHON) $(@D)

.tools/gitea/bin/gitea:
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/gitea --channel conda-forge gitea=1.25.5

# GitHub's published description of its API. The package has a dozen others.
.tools/github/api.github.com.json:
	mkdir -p $(@D)
	cd $(@D) && tar -xzmf "$$(npm pack --silent @octokit/openapi@24.0.0)" --strip-components=2 package/generated/$(@F) && rm *.tgz

.tools/real-model/installed: tests/rig/install-real-model.sh tests/rig/small_model.py
	tests/rig/install-real-model.sh $(PYTHON) $(@D)

# The index of the machine on which tests install golutra-py, since they have no network.
.tools/wheels/downloaded: pyproject.toml constraints.txt | .venv/installed
	mkdir -p $(@D)
	$(BIN)/python -c 'from golutra_py.client.remote.install_wheel import *; print(*engine_requirements(), sep="\n")' >$(@D)/requirements.txt
	$(BIN)/pip wheel -q -c constraints.txt -r $(@D)/requirements.txt --wheel-dir $(@D)
	touch $@
