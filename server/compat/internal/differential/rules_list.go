package differential

var listRules = []rule{}

var listPools = map[string][]string{}
