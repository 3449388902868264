package config

import (
	"errors"
	"fmt"
	"math"
)

// MaxDatabases is the largest value of the databases setting.
const MaxDatabases = 16384

const (
	minBufferLimit = 1 << 20
	maxClients     = min(math.MaxUint32, math.MaxInt)
)

// A row is a setting together with the way to read and write it.
type row struct {
	Setting
	accessor
}

var table = []row{
	atStartup("bind", "127.0.0.1", "addresses to listen on, separated by spaces",
		addresses(func(v *Values) *[]string { return &v.Bind })),
	atStartup("port", "6379", "TCP port to listen on",
		number(parseInteger, 0, math.MaxUint16, func(v *Values) *int { return &v.Port })),
	atStartup("unixsocket", "", "path of a Unix socket to listen on",
		text(func(v *Values) *string { return &v.UnixSocket })),
	atStartup("unixsocketperm", "0", "octal permissions of the Unix socket; 0 leaves them to the umask",
		socketPermissions()),
	atStartup("databases", "16", fmt.Sprint("number of databases, at most ", MaxDatabases),
		number(parseInteger, 1, MaxDatabases, func(v *Values) *int { return &v.Databases })),
	atStartup("cluster-enabled", "no", "whether to answer as a cluster of one node: yes or no",
		boolean(func(v *Values) *bool { return &v.ClusterEnabled })),
	mutable("loglevel", "notice", "how much to log: debug, verbose, notice, warning or nothing",
		logLevel()),

	mutable("maxclients", "10000", "most clients connected at once",
		number(parseInteger, 1, maxClients, func(v *Values) *int { return &v.MaxClients })),
	mutable("proto-max-bulk-len", "512mb", "largest argument of a request",
		number(parseMemory, minBufferLimit, math.MaxInt64, func(v *Values) *int64 { return &v.ProtoMaxBulkLen })),
	mutable("client-query-buffer-limit", "1gb", "largest request",
		number(parseMemory, minBufferLimit, math.MaxInt64, func(v *Values) *int64 { return &v.ClientQueryBufferLimit })),
	mutable("client-output-buffer-limit", "normal 1gb 0 0 slave 256mb 64mb 60 pubsub 32mb 8mb 60",
		"most unread replies a client may have, as class, hard limit, soft limit and seconds; "+
			"only the hard limit of class normal applies, and 0 lifts it",
		accessor{getOutputLimits, setOutputLimits}),
	mutable("busy-reply-threshold", "5000", "milliseconds a script may run before other clients are told BUSY",
		busyReplyThreshold(), "lua-time-limit"),

	mutable("bf-error-rate", "0.01", fmt.Sprint("false-positive rate of a filter created without one, capped at ", maxErrorRate),
		bloomErrorRate()),
	mutable("bf-initial-size", "100", "capacity of a filter created without one",
		bloomInteger("bf-initial-size", 1, 1<<30, func(v *Values) *int64 { return &v.BloomInitialSize })),
	mutable("bf-expansion-factor", "2", "growth factor of a filter created without one; 0 makes it non-scaling",
		bloomInteger("bf-expansion-factor", 0, 1<<15, func(v *Values) *int { return &v.BloomExpansion })),
	mutable("bf-max-size", "4gb", "most memory one filter may take",
		number(parseMemory, 1, math.MaxInt64, func(v *Values) *int64 { return &v.BloomMaxSize })),

	fixed("save", "", "posy takes no periodic snapshots", isEmpty),
	fixed("appendonly", "no", "posy keeps no append-only file", isNo),
	fixed("maxmemory", "0", "posy has no overall memory limit", isZero(parseMemory, math.MaxInt64)),
	fixed("maxmemory-policy", "noeviction", "posy never evicts keys", isNoEviction),
	fixed("timeout", "0", "posy never closes idle connections", isZero(parseInteger, math.MaxInt32)),
	fixed("notify-keyspace-events", "", "posy sends no keyspace notifications", isEmpty),

	threshold("hash-max-listpack-entries", "512", parseInteger, 0, math.MaxInt64, "hash-max-ziplist-entries"),
	threshold("hash-max-listpack-value", "64", parseMemory, 0, math.MaxInt64, "hash-max-ziplist-value"),
	threshold("list-max-listpack-size", "-2", parseInteger, math.MinInt32, math.MaxInt32, "list-max-ziplist-size"),
	threshold("list-compress-depth", "0", parseInteger, 0, math.MaxInt32),
	threshold("set-max-intset-entries", "512", parseInteger, 0, math.MaxInt64),
	threshold("set-max-listpack-entries", "128", parseInteger, 0, math.MaxInt64),
	threshold("set-max-listpack-value", "64", parseInteger, 0, math.MaxInt64),
	threshold("zset-max-listpack-entries", "128", parseInteger, 0, math.MaxInt64, "zset-max-ziplist-entries"),
	threshold("zset-max-listpack-value", "64", parseMemory, 0, math.MaxInt64, "zset-max-ziplist-value"),
}

// atStartup is a setting that a running server cannot change.
func atStartup(name, initial, usage string, a accessor) row {
	return row{Setting{Name: name, Default: initial, Usage: usage}, a}
}

// mutable is a setting that CONFIG SET can change.
func mutable(name, initial, usage string, a accessor, aliases ...string) row {
	return row{Setting{Name: name, Aliases: aliases, Default: initial, Usage: usage, Mutable: true}, a}
}

// fixed is a Redis setting that tools read and that has one true value in posy.
// The function same tells whether its argument is a spelling of that value.
func fixed(name, value, reason string, same func(string) (bool, error)) row {
	rule := fmt.Sprintf("only %q is supported: %s", value, reason)
	return mutable(name, value, rule, accessor{
		get: func(*Values) string { return value },
		set: func(_ *Values, s string) error {
			if ok, err := same(s); ok || err != nil {
				return err
			}
			return errors.New(rule)
		},
	})
}

// threshold is one of the settings with which Redis chooses an encoding. Test
// set-ups often set them, and no command's result depends on them.
func threshold(name, initial string, parse parser, lo, hi int64, aliases ...string) row {
	r := mutable(name, initial, "a Redis encoding threshold; kept and read back, with no effect", accessor{
		get: func(v *Values) string { return fmt.Sprint(v.thresholds[name]) },
		set: func(v *Values, s string) (err error) {
			v.thresholds[name], err = parse(s, lo, hi)
			return err
		},
	}, aliases...)
	r.Inert = true
	return r
}
