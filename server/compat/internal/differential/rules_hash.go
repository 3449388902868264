package differential

import (
	"slices"
	"strings"

	"github.com/posydb/posy/server/internal/resp"
)

// Whether Redis still keeps a hash in order depends on its past, so the transcripts
// check the order and these rules do not.
var hashRules = []rule{
	{form: "HDEL $hash {$member}", weight: 2 * usual},
	{form: "HEXISTS $hash $member"},
	{form: "HGET $hash $member"},
	{form: "HGETALL $hash", judge: unorderedPairs},
	{form: "HINCRBY $hash $member $int"},
	{form: "HINCRBYFLOAT $hash $member $float"},
	{form: "HKEYS $hash", judge: unordered},
	{form: "HLEN $hash"},
	{form: "HMGET $hash {$member}"},
	{form: "HMSET $hash {$member $text}"},
	{form: "HRANDFIELD $hash [$count [WITHVALUES]]", tame: fewRepeats, before: allFields, judge: sample},
	{form: "HSCAN $hash $cursor [MATCH $pattern] [NOVALUES] [COUNT $count]", before: wholeScan(2), judge: fieldPage, tame: noZeroBytes},
	{form: "HSET $hash {$member <$text | $int | $fieldvalue>}", weight: frequent},
	{form: "HSETNX $hash $member $text"},
	{form: "HSTRLEN $hash $member"},
	{form: "HVALS $hash", judge: unordered},
}

var hashPools = map[string][]string{
	"fieldvalue": {"1", "2.5", "inf", "1e4932", strings.Repeat("v", 64), strings.Repeat("w", 130), strings.Repeat("job", 400)},
}

func allFields(args request) request {
	switch {
	case len(args) < 2:
		return nil
	case len(args) > 3:
		return request{"HGETALL", args[1]}
	}
	return request{"HKEYS", args[1]}
}

// fieldPage is page with each value tied to its field.
func fieldPage(c comparison) bool {
	if !slices.ContainsFunc(c.args, is("NOVALUES")) {
		for _, v := range []*resp.Value{&c.redis, &c.posy, &c.before} {
			if len(v.Items) == 2 {
				v.Items = []resp.Value{v.Items[0], {Kind: v.Items[1].Kind, Items: pairs(v.Items[1].Items)}}
			}
		}
	}
	return page(c)
}
