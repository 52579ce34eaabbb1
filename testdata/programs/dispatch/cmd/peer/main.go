// Peer plays the replica and the executors: it acknowledges numbers, but loses one in eight.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"time"
)

func main() {
	lifetime := flag.Duration("for", 15*time.Minute, "when to exit")
	flag.Parse()
	time.AfterFunc(*lifetime, func() { os.Exit(0) })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go acknowledge(conn)
	}
}

func acknowledge(conn net.Conn) {
	defer conn.Close()
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		if n, _ := strconv.Atoi(lines.Text()); n%8 != 0 {
			fmt.Fprintln(conn, "ack")
		}
	}
}
