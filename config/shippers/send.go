// Sends the lines of standard input with the Go client.
// Usage: send https://ingestd.example.org:9200 /etc/ingestd/ca.pem my-index my-pipeline
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/elastic/go-elasticsearch/v9"
	"github.com/elastic/go-elasticsearch/v9/esutil"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	authority, err := os.ReadFile(os.Args[2])
	check(err)
	client, err := elasticsearch.NewClient(elasticsearch.Config{
		Addresses: []string{os.Args[1]},
		CACert:    authority,
		Username:  "shipper",
		Password:  "change-me",
		// By default it tries four times without a pause, and then drops the batch.
		MaxRetries:    1000,
		RetryBackoff:  func(int) time.Duration { return time.Second },
		RetryOnStatus: []int{429, 502, 503, 504},
	})
	check(err)
	indexer, err := esutil.NewBulkIndexer(esutil.BulkIndexerConfig{Client: client, Index: os.Args[3], Pipeline: os.Args[4]})
	check(err)
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		document, err := json.Marshal(map[string]string{"message": lines.Text()})
		check(err)
		check(indexer.Add(context.Background(), esutil.BulkIndexerItem{Action: "create", Body: bytes.NewReader(document)}))
	}
	check(lines.Err())
	check(indexer.Close(context.Background()))
	log.Printf("%d documents failed", indexer.Stats().NumFailed)
}
