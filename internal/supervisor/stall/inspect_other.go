//go:build !linux

package stall

import "time"

func processorTime(int) time.Duration { return 0 }

func inspect([]int) Stall { return Stall{} }

// Descendants finds none here.
func Descendants(int) []int { return nil }
