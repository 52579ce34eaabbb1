//line gdump_gate.go:1
// What follows is gdump's leak gate, which exists only in this build.

// Cleared, so that a copy of the binary which a test starts does not take part.
var gdumpFolder = func() string {
	defer gdumpos.Unsetenv("GDUMP_LEAKS")
	return gdumpos.Getenv("GDUMP_LEAKS")
}()

var gdumpSeen = map[string]bool{}

// Says whether the dump has a goroutine that the one from before had not.
func gdumpDump(name string) (hasNew bool) {
	var dump gdumpstrings.Builder
	gdumppprof.Lookup("goroutine").WriteTo(&dump, 2)
	// The frames have to fit the files as they are on disk.
	text := gdumpstrings.ReplaceAll(dump.String(), ".gdumpTestMain", ".TestMain")
	gdumpos.WriteFile(gdumpFolder+"/{{index}}."+name, []byte(text), 0600)
	for _, block := range gdumpstrings.Split(text, "\n\n") {
		id := gdumpstrings.SplitN(block, " [", 2)[0]
		hasNew = hasNew || !gdumpSeen[id]
		if name == "before" {
			gdumpSeen[id] = true
		}
	}
	return hasNew
}

func gdumpBegin() {
	if gdumpFolder != "" {
		gdumpDump("before")
	}
}

func gdumpEnd() {
	if gdumpFolder == "" {
		return
	}
	// These waits add up to a second.
	for wait := gdumptime.Millisecond; gdumpDump("after") && wait < gdumptime.Second; wait *= 2 {
		gdumptime.Sleep(wait)
	}
	text, _ := gdumpos.ReadFile(gdumpFolder + "/command")
	words := gdumpstrings.Split(string(text), "\x00")
	dumps := gdumpFolder + "/{{index}}."
	gate := gdumpexec.Command(words[1], append(words[2:], dumps+"after", "--since", dumps+"before")...)
	gate.Dir = words[0]
	if output, err := gate.CombinedOutput(); err != nil {
		if gate.ProcessState.ExitCode() != 1 {
			gdumpos.Stdout.WriteString(string(output) + err.Error() + "\n")
		}
		gdumpos.Stdout.WriteString("FAIL: the tests have not passed gdump's leak gate\n")
		gdumpos.Exit(1)
	}
}

func gdumpExit(exit func(int)) func(int) {
	return func(code int) {
		if code == 0 {
			gdumpEnd()
		}
		exit(code)
	}
}

// For a TestMain that returns, and leaves its status in a field.
func gdumpRun(m *gdumptesting.M, run func(*gdumptesting.M)) {
	gdumpBegin()
	run(m)
	if code := gdumpreflect.ValueOf(m).Elem().FieldByName("exitCode"); !code.IsValid() || code.Int() == 0 {
		gdumpEnd()
	}
}
