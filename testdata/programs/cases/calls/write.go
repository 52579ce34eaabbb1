package calls

import (
	"context"
	"fmt"
	"time"

	"example.com/cases/stage"
)

type uploader struct {
	address string
	payload []byte
}

// Write sends more than the socket buffers hold to a peer that stops reading.
func Write() { stage.Bursty.Run((&uploader{stage.Spawn("line"), make([]byte, 1<<20)}).upload) }

func (u *uploader) upload(context.Context) {
	conn := stage.Dial(u.address)
	defer conn.Close()
	stage.Check(conn.SetWriteBuffer(64 << 10))
	fmt.Fprintln(conn, stage.Delay(3*time.Second))
	conn.Write(u.payload)
}
