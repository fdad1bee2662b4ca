package sandbox

func mechanismOf(Backend) mechanism { return nil }
