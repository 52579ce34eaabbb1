//line gdump_gate.go:1
// What follows is gdump's leak gate, which exists only in this build.

// Cleared, so that a copy of the binary which a test starts does not take part.
var gdumpFolder = func() string {
	defer gdumpos.Unsetenv("GDUMP_LEAKS")
	return gdumpos.Getenv("GDUMP_LEAKS")
}()

var gdumpCount int

func gdumpDump(name string) string {
	path := gdumpFolder + "/{{index}}." + name
	var dump gdumpstrings.Builder
	gdumppprof.Lookup("goroutine").WriteTo(&dump, 2)
	// The frames have to fit the files as they are on disk.
	gdumpos.WriteFile(path, []byte(gdumpstrings.ReplaceAll(dump.String(), ".gdumpTestMain", ".TestMain")), 0o600)
	return path
}

func gdumpBegin() {
	if gdumpFolder != "" {
		gdumpCount = gdumpruntime.NumGoroutine()
		gdumpDump("before")
	}
}

func gdumpEnd() {
	if gdumpFolder == "" {
		return
	}
	for i := 0; i < 200 && gdumpruntime.NumGoroutine() > gdumpCount; i++ {
		gdumptime.Sleep(5 * gdumptime.Millisecond)
	}
	after := gdumpDump("after")
	text, _ := gdumpos.ReadFile(gdumpFolder + "/command")
	words := gdumpstrings.Split(string(text), "\x00")
	gate := gdumpexec.Command(words[1], append(words[2:], after, "--since", gdumpFolder+"/{{index}}.before")...)
	gate.Dir = words[0]
	if gate.Run() != nil {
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
