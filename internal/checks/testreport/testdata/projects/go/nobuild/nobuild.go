package nobuild

func Broken() int { return missing }
