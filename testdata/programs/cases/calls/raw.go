package calls

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/cases/stage"
)

type cacheClient struct{ address string }

// Raw has handlers read a TCP reply that never comes. The look-alike's handlers read as
// long, but from their own quiet clients.
func Raw() {
	stage.Steady.Run((&cacheClient{stage.Spawn("line")}).get)
	if !stage.Faulty {
		stage.Sessions(6 * time.Second).Serve(http.HandlerFunc(console))
	}
}

func (c *cacheClient) get(context.Context) {
	conn := stage.Dial(c.address)
	defer conn.Close()
	fmt.Fprintln(conn, stage.Delay(time.Second))
	bufio.NewReader(conn).ReadString('\n')
}

func console(w http.ResponseWriter, _ *http.Request) {
	conn, _, err := http.NewResponseController(w).Hijack()
	stage.Check(err)
	defer conn.Close()
	bufio.NewReader(conn).ReadString('\n')
}
