package command

func configCommand() row {
	const common = admin | noScript | loading | stale
	return row{name: "config", arity: -2, summary: "Reads and changes settings.", subcommands: []row{
		{name: "get", arity: -3, flags: common, run: configGet,
			summary: "Returns the settings whose names match any of the patterns.",
			syntax:  "parameter [parameter ...]"},
		{name: "resetstat", arity: 2, flags: common, run: configResetStat,
			summary: "Sets the counters of INFO to zero."},
		{name: "rewrite", arity: 2, flags: common, run: configRewrite,
			summary: "Fails, since posy has no configuration file."},
		{name: "set", arity: -4, flags: common, run: configSet,
			summary: "Changes all of the settings, or on an error none.",
			syntax:  "parameter value [parameter value ...]"},
		helpRow(),
	}}
}

func configGet(c *Client, args [][]byte) error {
	pairs := c.engine.Config().Get(argStrings(args[2:])...)
	c.out.Map(len(pairs))
	for _, pair := range pairs {
		c.out.BulkString(pair.Name)
		c.out.BulkString(pair.Value)
	}
	return nil
}

func configResetStat(c *Client, _ [][]byte) error {
	c.publishMidCommand() // or the batch so far would be counted afterwards
	c.engine.stats.reset(c.engine.store.Stats())
	c.out.OK()
	return nil
}

func configRewrite(*Client, [][]byte) error {
	return replyError("ERR The server is running without a config file")
}

func configSet(c *Client, args [][]byte) error {
	e := c.engine
	e.configMu.Lock()
	defer e.configMu.Unlock()
	changed, err := e.Config().Set(argStrings(args[2:]))
	if err != nil {
		return replyError(err.Error())
	}
	e.config.Store(changed)
	c.out.OK()
	return nil
}

func argStrings(args [][]byte) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(arg)
	}
	return texts
}
