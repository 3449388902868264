package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/posydb/posy/bench/internal/load"
	"github.com/posydb/posy/bench/internal/report"
	"github.com/posydb/posy/bench/internal/workload"
)

// experiment returns one figure for each of its rows.
type experiment func(ctx context.Context, in *instance) ([]float64, error)

// onFreshServers runs an experiment once on a new process of each contender.
func (h *harness) onFreshServers(ctx context.Context, rows []report.Row, run experiment, extraArgs ...string) []report.Row {
	for _, c := range h.contenders {
		fmt.Fprint(h.progress, ".")
		figures, err := h.onFreshServer(ctx, c, rows[0].Kind, run, extraArgs)
		for i := range rows {
			if err != nil {
				rows[i].Results = append(rows[i].Results, failure(c, err))
			} else {
				rows[i].Results = append(rows[i].Results, report.Result{Server: c.Name, Value: report.Summarize(figures[i])})
			}
		}
	}
	return rows
}

func (h *harness) onFreshServer(ctx context.Context, c contender, kind report.Kind, run experiment, extraArgs []string) ([]float64, error) {
	switch {
	case c.external != nil:
		return nil, skipped("needs a fresh process")
	case c.Role == report.Bystander && kind == report.Scenario:
		return nil, skipped("takes no part in scenarios")
	}
	in, err := h.start(ctx, c, extraArgs...)
	if err != nil {
		return nil, err
	}
	defer in.process.Stop()
	in.quiesce(ctx)
	figures, err := run(ctx, in)
	return figures, in.explain(err)
}

// growth returns a function that waits, and then gives the resident bytes gained since this call.
func (in *instance) growth(ctx context.Context) func(wait time.Duration) (float64, error) {
	idle := in.usage(ctx).Resident
	return func(wait time.Duration) (float64, error) {
		if err := cmp.Or(sleep(ctx, wait), in.process.Err()); err != nil {
			return 0, err
		}
		if idle == 0 {
			return 0, skipped("resident memory is unknown on this system")
		}
		return float64(in.usage(ctx).Resident - idle), nil
	}
}

func (h *harness) measureFootprint(ctx context.Context, w workload.Footprint) []report.Row {
	row := report.Row{Name: w.Name, About: w.About, Kind: report.Memory, Unit: "B/item"}
	if h.size == standardSize {
		row.Target = w.Target
	}
	// A prefix would count towards the size of the keys, and a fresh process needs none.
	data, setup := workload.NewData("", h.size, h.seed), new(load.Pool)
	items := data.Scaled(workload.FootprintItems)
	w.Build(data, setup, items)
	return h.onFreshServers(ctx, []report.Row{row}, func(ctx context.Context, in *instance) ([]float64, error) {
		grown := in.growth(ctx)
		if err := in.Send(ctx, loadPipeline, setup); err != nil {
			return nil, err
		}
		bytes, err := grown(h.settle)
		return []float64{bytes / float64(items)}, err
	})
}
