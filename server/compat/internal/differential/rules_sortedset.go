package differential

import "slices"

const (
	limit     = " [LIMIT $index $count]"
	ranges    = " <$index $index [REV] | $scorebound $scorebound BYSCORE [REV]" + limit + " | $lexbound $lexbound BYLEX [REV]" + limit + ">"
	operands  = " <#$zset | 1 $zset WEIGHTS $score | 2 $zset $key [WEIGHTS $score $score] | 3 $zset $zset $set [WEIGHTS $score $score $score]>"
	aggregate = " [AGGREGATE <SUM | MIN | MAX | COUNT>]"
)

var sortedSetRules = []rule{
	{form: "BZMPOP $timeout #$zset <MIN | MAX> [COUNT $count]", intact: true, before: somethingToPop(3)},
	{form: "BZPOPMAX {$zset} $timeout", intact: true, before: somethingToPop(1)},
	{form: "BZPOPMIN {$zset} $timeout", intact: true, before: somethingToPop(1)},
	{form: "ZADD $zset {$score $member}", weight: 2 * frequent},
	{form: "ZADD $zset [NX | XX] [GT | LT] [CH] <INCR $score $member | {$score $member}>", weight: frequent},
	{form: "ZCARD $zset"},
	{form: "ZCOUNT $zset $scorebound $scorebound"},
	{form: "ZDIFF <#$zset | #$key> [WITHSCORES]", tame: wholeCount(1)},
	{form: "ZDIFFSTORE $zset <#$zset | #$key>", tame: wholeCount(2)},
	{form: "ZINCRBY $zset $score $member"},
	{form: "ZINTER" + operands + aggregate + " [WITHSCORES]", tame: wholeCount(1)},
	{form: "ZINTERCARD <#$zset | #$key> [LIMIT $count]", tame: wholeCount(1)},
	{form: "ZINTERSTORE $zset" + operands + aggregate, tame: wholeCount(2)},
	{form: "ZLEXCOUNT $zset $lexbound $lexbound", before: levelScores},
	{form: "ZMPOP #$zset <MIN | MAX> [COUNT $count]", tame: wholeCount(1)},
	{form: "ZMSCORE $zset {$member}"},
	{form: "ZPOPMAX $zset [$count]"},
	{form: "ZPOPMIN $zset [$count]"},
	{form: "ZRANDMEMBER $zset [$count [WITHSCORES]]", tame: fewRepeats, before: allRanks, judge: sample},
	{form: "ZRANGE $zset" + ranges + " [WITHSCORES]", weight: frequent, before: levelScoresForByLex(1)},
	{form: "ZRANGEBYLEX $zset $lexbound $lexbound" + limit, before: levelScores},
	{form: "ZRANGEBYSCORE $zset $scorebound $scorebound [WITHSCORES]" + limit},
	{form: "ZRANGESTORE $zset $zset" + ranges, before: levelScoresForByLex(2)},
	{form: "ZRANK $zset $member [WITHSCORE]"},
	{form: "ZREM $zset {$member}"},
	{form: "ZREMRANGEBYLEX $zset $lexbound $lexbound", before: levelScores},
	{form: "ZREMRANGEBYRANK $zset $index $index"},
	{form: "ZREMRANGEBYSCORE $zset $scorebound $scorebound"},
	{form: "ZREVRANGE $zset $index $index [WITHSCORES]"},
	{form: "ZREVRANGEBYLEX $zset $lexbound $lexbound" + limit, before: levelScores},
	{form: "ZREVRANGEBYSCORE $zset $scorebound $scorebound [WITHSCORES]" + limit},
	{form: "ZREVRANK $zset $member [WITHSCORE]"},
	{form: "ZSCAN $zset $cursor [MATCH $pattern] [COUNT $count]", before: wholeScan(2), judge: page, tame: noZeroBytes},
	{form: "ZSCORE $zset $member"},
	{form: "ZUNION" + operands + aggregate + " [WITHSCORES]", tame: wholeCount(1)},
	{form: "ZUNIONSTORE $zset" + operands + aggregate, tame: wholeCount(2)},
}

// somethingToPop keeps a command from waiting, by a member in the last of its keys.
func somethingToPop(firstKeyAt int) func(request) request {
	return func(args request) request {
		end := len(args) - 1
		if count, ok := integer(args[firstKeyAt-1]); ok {
			end = firstKeyAt + int(count)
		}
		return request{"ZADD", args[end-1], "1", "awaited"}
	}
}

func allRanks(args request) request {
	if len(args) < 2 {
		return nil
	}
	return append(request{"ZRANGE", args[1], "0", "-1"}, args[min(3, len(args)):]...)
}

// levelScores makes a key's scores equal: Redis defines a range of names only then.
func levelScores(args request) request {
	if len(args) < 2 {
		return nil
	}
	return request{"ZUNIONSTORE", args[1], "1", args[1], "AGGREGATE", "COUNT"}
}

func levelScoresForByLex(keyAt int) func(request) request {
	return func(args request) request {
		if !slices.ContainsFunc(args, is("BYLEX")) {
			return nil
		}
		return levelScores(args[keyAt-1:])
	}
}
