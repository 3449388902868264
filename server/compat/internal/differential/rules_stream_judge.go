package differential

import (
	"slices"
	"strings"

	"github.com/posydb/posy/server/internal/resp"
)

// sameStreamInfo judges XINFO STREAM and XINFO CONSUMERS.
func sameStreamInfo(c comparison) bool {
	if slices.ContainsFunc(c.args[:2], is("CONSUMERS")) {
		return slices.EqualFunc(c.redis.Items, c.posy.Items, sameFields)
	}
	return sameFields(c.redis, c.posy)
}

// sameFields compares the descriptions of a stream, a group or a consumer.
func sameFields(redis, posy resp.Value) bool {
	fields := func(v resp.Value) [][]resp.Value { return slices.Collect(slices.Chunk(v.Items, 2)) }
	return redis.Kind == posy.Kind && slices.EqualFunc(fields(redis), fields(posy), func(a, b []resp.Value) bool {
		return len(a) == len(b) && identical(a[0], b[0]) && a[1].Kind == b[1].Kind && sameField(string(a[0].Text), a[1], b[1])
	})
}

func sameField(name string, redis, posy resp.Value) bool {
	switch name {
	case "groups", "consumers":
		return redis.Int == posy.Int && slices.EqualFunc(redis.Items, posy.Items, sameFields)
	case "pending":
		return redis.Int == posy.Int && slices.EqualFunc(redis.Items, posy.Items, sameDelivery)
	case "seen-time", "active-time", "idle", "inactive":
		return sameMoment(redis, posy)
	case "radix-tree-keys", "radix-tree-nodes":
		// A known difference: posy has no radix tree, and keeps no node that has been emptied.
		return true
	}
	return identical(redis, posy)
}

// samePending judges XPENDING, whose summary holds no times.
func samePending(c comparison) bool {
	if len(c.redis.Items) > 0 && c.redis.Items[0].Kind != resp.KindArray {
		return identical(c.redis, c.posy)
	}
	return slices.EqualFunc(c.redis.Items, c.posy.Items, sameDelivery)
}

// sameDelivery compares pending entries, whose last item but one is a time.
func sameDelivery(redis, posy resp.Value) bool {
	at := len(redis.Items) - 2
	if len(posy.Items) != len(redis.Items) || !sameMoment(redis.Items[at], posy.Items[at]) {
		return false
	}
	posy.Items = slices.Clone(posy.Items)
	posy.Items[at] = redis.Items[at]
	return identical(redis, posy)
}

// sameMoment allows for the servers' running a sequence one after the other. A
// time of -1 means never.
func sameMoment(redis, posy resp.Value) bool {
	a, b := redis.Int, posy.Int
	return redis.Kind == posy.Kind && (a == b || a >= 0 && b >= 0 && max(a-b, b-a) < slack.Milliseconds())
}

// sameStreamTables compares, in any order, the maps that a script got in RESP3 from
// XREAD, XREADGROUP or XINFO GROUPS and passed on as tables.
func sameStreamTables(c comparison) bool {
	inner := forwarded(c.args)
	if inner == nil || !strings.Contains(c.args[1], "setresp(3)") || len(c.redis.Items) == 0 {
		return false
	}
	sameMap := func(a, b resp.Value) bool { return a.Kind == b.Kind && sameBag(pairs(a.Items), pairs(b.Items)) }
	switch strings.ToUpper(inner[0]) {
	case "XREAD", "XREADGROUP":
		return sameMap(c.redis, c.posy)
	case "XINFO":
		return slices.EqualFunc(c.redis.Items, c.posy.Items, sameMap)
	}
	return false
}
