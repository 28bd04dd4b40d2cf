package land

// guardMemos is what the guards remember between passes.
type guardMemos struct{}

func (*guardMemos) sweep() {}
