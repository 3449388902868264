package differential

var setRules = []rule{
	{form: "SADD $set {$member}", weight: 2 * frequent},
	{form: "SCARD $set"},
	{form: "SDIFF {$set}", judge: unordered},
	{form: "SDIFFSTORE $set {$set}"},
	{form: "SINTER {$set}", judge: unordered},
	{form: "SINTERCARD #$set [LIMIT $count]", tame: wholeCount(1)},
	{form: "SINTERSTORE $set {$set}"},
	{form: "SISMEMBER $set $member"},
	{form: "SMEMBERS $set", judge: unordered},
	{form: "SMISMEMBER $set {$member}"},
	{form: "SMOVE $set $set $member"},
	{form: "SPOP $set [$count]", before: allMembers, judge: popped, popsAtRandom: true},
	{form: "SRANDMEMBER $set [$count]", tame: fewRepeats, before: allMembers, judge: sample},
	{form: "SREM $set {$member}"},
	{form: "SSCAN $set $cursor [MATCH $pattern] [COUNT $count]", before: wholeScan(2), judge: page, tame: noZeroBytes},
	{form: "SUNION {$set}", judge: unordered},
	{form: "SUNIONSTORE $set {$set}"},
}

func allMembers(args request) request {
	if len(args) < 2 {
		return nil
	}
	return request{"SMEMBERS", args[1]}
}
