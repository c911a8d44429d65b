package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
)

var (
	risks    = []core.Risk{core.Read, core.Act, core.Commit}
	channels = []core.Channel{core.Stdio, core.HTTP, core.CLI, core.Task, core.Console}
	states   = []core.State{
		core.Pending, core.Approved, core.Running, core.Succeeded, core.Failed,
		core.Denied, core.Expired, core.Cancelled, core.Stale, core.Unknown,
	}
)

// choiceFlag adds a flag that takes one of the choices, and completes them.
func choiceFlag[T ~string](cmd *cobra.Command, name, usage string, choices []T, set func(T)) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	cmd.Flags().Func(name, usage+": "+strings.Join(words, ", "), func(value string) error {
		value = strings.ToLower(value)
		if !slices.Contains(words, value) {
			return fmt.Errorf("choose one of %s", strings.Join(words, ", "))
		}
		set(T(value))
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
}

// durationFlag adds a flag that takes a time above zero.
func durationFlag(cmd *cobra.Command, target *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage, func(value string) (err error) {
		if *target, err = time.ParseDuration(value); err != nil || *target <= 0 {
			return errors.New("write a time above zero with its unit, such as 90s, 15m or 1h")
		}
		return nil
	})
}

// countFlag adds a flag that takes a whole number of at least least.
func countFlag(cmd *cobra.Command, target *int, name string, least int, usage string) {
	cmd.Flags().Func(name, usage, func(value string) (err error) {
		if *target, err = strconv.Atoi(value); err != nil || *target < least {
			return fmt.Errorf("write a whole number of at least %d", least)
		}
		return nil
	})
}

func deviceFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVarP(target, "device", "d", "", "the `PHONE`, by ID, serial or alias")
}

// pair reads two whole numbers, such as 540,1200 or 1080x2400.
func pair(text, separator string) (a, b int, ok bool) {
	first, second, _ := strings.Cut(strings.ToLower(text), separator)
	a, errA := strconv.Atoi(strings.TrimSpace(first))
	b, errB := strconv.Atoi(strings.TrimSpace(second))
	return a, b, errA == nil && errB == nil
}
