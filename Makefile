GO ?= go

LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)

MODULES = $(sort $(dir $(shell find . \( -name '.?*' -o -name node_modules -o -name testdata \) -prune -o -name go.mod -print)))

# Runs a command in every Go module, and stops at the first failure.
in_each_module = set -e; for module in $(MODULES); do echo "$@ $$module"; (cd $$module && $(1)); done

.PHONY: help run build test race vet lint docs

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-6s %s\n", $$1, $$2 }' Makefile

# With exec, no shell stands between a signal and the server.
run: build ## Start a server; pass flags as ARGS="--port 7000"
	exec ./posy $(ARGS)

build: ## Build ./posy
	$(GO) build -o posy ./cmd/posy

test: ## Run the tests
	$(GO) test ./...

race: ## Run the tests under the race detector (needs a C compiler on Linux)
	$(GO) test -race ./...

vet: ## Run go vet on every module
	@$(call in_each_module,$(GO) vet ./...)

lint: $(LINT) ## Run golangci-lint on every module
	@$(call in_each_module,"$(CURDIR)/$(LINT)" run --allow-parallel-runners ./...)

docs: ## Regenerate the command reference
	$(GO) test ./server/internal/command -run TestReference -update

$(LINT):
	GOBIN="$(CURDIR)/.tools" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv .tools/golangci-lint $@
