package differential

import "strings"

const sides = " <LEFT | RIGHT> <LEFT | RIGHT>"

var listRules = []rule{
	{form: "BLMOVE $list $list" + sides + " $timeout", intact: true, before: somethingToTake(1)},
	{form: "BLMPOP $timeout #$list <LEFT | RIGHT> [COUNT $count]", intact: true, before: somethingToTake(-1)},
	{form: "BLPOP {$list} $timeout", intact: true, before: somethingToTake(-1)},
	{form: "BRPOP {$list} $timeout", intact: true, before: somethingToTake(-1)},
	{form: "BRPOPLPUSH $list $list $timeout", intact: true, before: somethingToTake(1)},
	{form: "CLIENT UNBLOCK $stranger [TIMEOUT | ERROR | $name] [$name]", weight: rare, intact: true},
	{form: "LINDEX $list $index"},
	{form: "LINSERT $list <BEFORE | AFTER> $member <$member | $element>"},
	{form: "LLEN $list"},
	{form: "LMOVE $list $list" + sides},
	{form: "LMPOP #$list <LEFT | RIGHT> [COUNT $count]", tame: wholeCount(1)},
	{form: "LPOP $list [$count]"},
	{form: "LPOS $list $member [RANK $index] [COUNT $count] [MAXLEN $count]"},
	{form: "LPUSH $list {$member}", weight: frequent},
	{form: "LPUSHX $list {$member | $element}"},
	{form: "LRANGE $list $index $index"},
	{form: "LREM $list $index <$member | $element>"},
	{form: "LSET $list $index <$member | $element>", tame: narrowIndex},
	{form: "LTRIM $list $index $index"},
	{form: "RPOP $list [$count]"},
	{form: "RPOPLPUSH $list $list"},
	{form: "RPUSH $list {$member}", weight: frequent},
	{form: "RPUSHX $list {$member | $element}"},
}

var listPools = map[string][]string{
	"element":  {"", "a", strings.Repeat("e", 127), strings.Repeat("e", 128), strings.Repeat("e", 600)},
	"stranger": {"0", "-1", "999999999999", "x"}, // no client's ID
}

// narrowIndex avoids a known difference: in a short list, Redis's LSET cuts its
// index to 32 bits and so overwrites an element, where posy says "out of range".
func narrowIndex(_ *generator, args request) {
	if len(args) > 2 {
		if n, ok := integer(args[2]); ok && int64(int32(n)) != n {
			args[2] = "2147483647"
		}
	}
}

// somethingToTake keeps a command from waiting, by an element in the key at an
// index, or in its last key if that is negative.
func somethingToTake(keyAt int) func(request) request {
	return func(args request) request {
		i := keyAt
		if strings.EqualFold(args[0], "BLMPOP") {
			count, _ := integer(args[2])
			i = 2 + int(count)
		} else if i < 0 {
			i = len(args) - 2
		}
		return request{"RPUSH", args[i], "awaited"}
	}
}
