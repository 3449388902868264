package differential

var hashRules = []rule{}

var hashPools = map[string][]string{}
