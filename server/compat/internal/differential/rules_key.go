package differential

import "time"

const conditions = " [NX | XX | GT | LT | {NX | XX | GT | LT}]"

var keyRules = []rule{
	{form: "COPY <$key $key | $set $set | $zset $zset> [DB $db] [REPLACE]"},
	{form: "DEL $key [$key]"},
	{form: "EXISTS {$key}"},
	{form: "EXPIRE $key $ttl" + conditions, tame: ttlArgument(time.Second)},
	{form: "EXPIREAT $key $at" + conditions},
	{form: "EXPIRETIME $key", judge: deadline(time.Second)},
	{form: "KEYS $pattern", judge: unordered},
	{form: "MOVE $key $db"},
	{form: "OBJECT", weight: rare},
	{form: "OBJECT ENCODING $key", judge: sameKind},
	{form: "OBJECT FREQ $key", weight: rare},
	{form: "OBJECT HELP", weight: rare, judge: sameKind},
	{form: "OBJECT IDLETIME $key", weight: rare, judge: sameKind},
	{form: "OBJECT REFCOUNT $key", weight: rare, judge: sameKind},
	{form: "PERSIST $key"},
	{form: "PEXPIRE $key $ttl" + conditions, tame: ttlArgument(time.Millisecond)},
	{form: "PEXPIREAT $key $atms" + conditions},
	{form: "PEXPIRETIME $key", judge: deadline(time.Millisecond)},
	{form: "PTTL $key", judge: timeLeft(time.Millisecond)},
	{form: "RANDOMKEY", before: func(request) request { return request{"KEYS", "*"} }, judge: sample},
	{form: "RENAME <$key $key | $set $set | $zset $zset>"},
	{form: "RENAMENX <$key $key | $set $set | $zset $zset>"},
	{form: "SCAN $cursor [MATCH $pattern] [COUNT $count] [TYPE <set | ZSET | string | hash | nosuch>]", before: wholeScan(1), judge: page, tame: noZeroBytes},
	{form: "TOUCH {$key}"},
	{form: "TTL $key", judge: timeLeft(time.Second)},
	{form: "TYPE $key"},
	{form: "UNLINK $key [$key]"},
}
