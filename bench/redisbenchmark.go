package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/posydb/posy/bench/internal/report"
)

const (
	redisBenchmark         = "redis-benchmark"
	redisBenchmarkAbout    = "redis-benchmark's default tests"
	redisBenchmarkRequests = 100_000 // its default
	redisBenchmarkClients  = 50      // its default
	redisBenchmarkPipeline = 16
	redisBenchmarkTarget   = 0.9
)

// A rate is the outcome of one of redis-benchmark's tests.
type rate struct {
	test      string
	perSecond float64
}

// measureRedisBenchmark gives a row for each test.
func (h *harness) measureRedisBenchmark(ctx context.Context) (rows []report.Row) {
	row := report.Row{About: redisBenchmarkAbout, Kind: report.Throughput, Unit: "commands/s", Pipeline: cmp.Or(h.pipeline, redisBenchmarkPipeline)}
	if row.Pipeline == redisBenchmarkPipeline && h.connections == redisBenchmarkClients && h.size >= standardSize {
		row.Target = redisBenchmarkTarget
	}
	var tests []string
	samples, errs := map[[2]string][]float64{}, make([]error, len(h.contenders))
	for round := range h.rounds {
		fmt.Fprint(h.progress, ".")
		for turn := range h.contenders {
			i := (round + turn) % len(h.contenders)
			if errs[i] != nil {
				continue
			}
			var rates []rate
			rates, errs[i] = h.runRedisBenchmark(ctx, h.contenders[i], row.Pipeline)
			for _, r := range rates {
				if !slices.Contains(tests, r.test) {
					tests = append(tests, r.test)
				}
				key := [2]string{r.test, h.contenders[i].Name}
				samples[key] = append(samples[key], r.perSecond)
			}
		}
	}
	if tests == nil {
		tests = []string{redisBenchmark} // a row for the reasons
	}
	for _, test := range tests {
		row.Name, row.Results = test, nil
		for i, c := range h.contenders {
			result := report.Result{Server: c.Name, Value: report.Summarize(samples[[2]string{test, c.Name}]...)}
			if errs[i] != nil {
				result = failure(c, errs[i])
			}
			row.Results = append(row.Results, result)
		}
		rows = append(rows, row)
	}
	return rows
}

// runRedisBenchmark runs all tests once on a fresh server. The program inherits the client's core.
func (h *harness) runRedisBenchmark(ctx context.Context, c contender, pipeline int) ([]rate, error) {
	program := findProgram("redis", "benchmark")
	switch {
	case program == "":
		return nil, skipped("redis-benchmark not found: make bench-peers installs it")
	case c.external != nil: // the program's keys have no prefix
		return nil, skipped("needs a fresh process")
	case c.Role == report.Bystander:
		return nil, skipped("left out")
	}
	in, err := h.start(ctx, c)
	if err != nil {
		return nil, err
	}
	defer in.process.Stop()
	host, port, _ := net.SplitHostPort(in.Addr)
	requests := max(1, int(redisBenchmarkRequests*h.size))
	args := fmt.Sprintf("--csv -h %s -p %s -c %d -P %d -n %d", host, port, h.connections, pipeline, requests)
	output, err := exec.CommandContext(ctx, program, strings.Fields(args)...).CombinedOutput()
	var rates []rate
	if err == nil {
		rates, err = parseRates(string(output))
	}
	if err != nil {
		return nil, in.explain(fmt.Errorf("redis-benchmark: %w: %s", err, output[max(0, len(output)-300):]))
	}
	return rates, nil
}

// parseRates reads the output of --csv. It leaves out the step that fills the list for
// LRANGE, and any test that was too brief for the program's clock.
func parseRates(output string) (rates []rate, err error) {
	records, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	if err != nil || len(records) < 2 || len(records[0]) < 2 {
		return nil, cmp.Or(err, errors.New("no figures"))
	}
	for _, record := range records[1:] {
		if strings.Contains(record[0], "needed to benchmark") || record[1] == "inf" {
			continue
		}
		perSecond, err := strconv.ParseFloat(record[1], 64)
		if err != nil {
			return nil, err
		}
		test, _, _ := strings.Cut(record[0], " ")
		rates = append(rates, rate{test, perSecond})
	}
	return rates, nil
}
