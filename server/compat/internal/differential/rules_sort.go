package differential

var sortRules = []rule{}

var sortPools = map[string][]string{}
