package sandbox

// Windows cannot lock a folder, so an abandoned one stays. With no sandbox there,
// it holds only a skill's files.

func lockDir(string) (unlock func()) { return func() {} }

func removeIfAbandoned(string) {}
