package compat

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/posydb/posy/server/posytest"
)

// These requests get an ERR reply from Redis too.
const (
	// go-redis and ioredis offer this, and only hosted services have it.
	maintenanceProbe = "CLIENT MAINT_NOTIFICATIONS"
	// rueidis learns from the error that a server is no cluster.
	clusterProbe = "CLUSTER SHARDS"
)

// wantNoRefusalsBut fails on an ERR reply to any other request. That is the code of an unknown
// command, subcommand or option, which a client may hide by falling back or by retrying.
func wantNoRefusalsBut(t *testing.T, srv *posytest.Server, probes ...string) {
	t.Helper()
	var got, want int
	for _, probe := range probes {
		want += timesSent(srv, probe)
	}
	info := srv.Do("INFO", "commandstats", "errorstats").Text()
	if match := regexp.MustCompile(`errorstat_ERR:count=(\d+)`).FindStringSubmatch(info); match != nil {
		got, _ = strconv.Atoi(match[1])
	}
	if got != want {
		t.Errorf("posy gave %d ERR replies, want %d:\n%s", got, want, info)
	}
}

// timesSent counts the clients' requests that start with some words.
func timesSent(srv *posytest.Server, start string) (n int) {
	words := strings.Fields(start)
	for _, args := range srv.Commands() {
		if len(args) >= len(words) && slices.EqualFunc(args[:len(words)], words, strings.EqualFold) {
			n++
		}
	}
	return n
}
