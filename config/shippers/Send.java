import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch._helpers.bulk.BulkIngester;
import co.elastic.clients.elasticsearch._helpers.bulk.BulkListener;
import co.elastic.clients.elasticsearch.core.BulkRequest;
import co.elastic.clients.elasticsearch.core.BulkResponse;
import co.elastic.clients.json.jackson.JacksonJsonpMapper;
import co.elastic.clients.transport.TransportUtils;
import co.elastic.clients.transport.rest5_client.Rest5ClientTransport;
import co.elastic.clients.transport.rest5_client.low_level.Rest5Client;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.message.BasicHeader;

/**
 * Sends the lines of standard input with the Java client.
 * Usage: java Send https://ingestd.example.org:9200 /etc/ingestd/ca.pem my-index my-pipeline
 */
record Send(ElasticsearchClient client) implements BulkListener<Void> {
    public static void main(String[] args) throws IOException {
        var password = Base64.getEncoder().encodeToString("shipper:change-me".getBytes(StandardCharsets.UTF_8));
        var rest = Rest5Client.builder(URI.create(args[0]))
                .setSSLContext(TransportUtils.sslContextFromHttpCaCrt(new File(args[1])))
                .setDefaultHeaders(new Header[] {new BasicHeader("Authorization", "Basic " + password)})
                // Longer than ingestd makes a sender wait, or a batch is sent twice.
                .setConnectionConfigCallback(connection -> connection.setSocketTimeout(120, TimeUnit.SECONDS))
                .build();
        var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines();
        try (var client = new ElasticsearchClient(new Rest5ClientTransport(rest, new JacksonJsonpMapper()));
                var ingester = BulkIngester.<Void>of(settings -> settings.client(client)
                        .globalSettings(request -> request.index(args[2]).pipeline(args[3]))
                        .flushInterval(5, TimeUnit.SECONDS)
                        .listener(new Send(client)))) {
            lines.forEach(line -> ingester.add(item -> item.create(create -> create.document(Map.of("message", line)))));
        }
    }

    @Override
    public void beforeBulk(long id, BulkRequest request, List<Void> contexts) {}

    @Override
    public void afterBulk(long id, BulkRequest request, List<Void> contexts, BulkResponse response) {
        var failed = response.items().stream().filter(item -> item.error() != null);
        failed.forEach(item -> System.err.println(item.error().reason()));
    }

    /** The ingester drops a batch whose request fails, so this sends it again. */
    @Override
    public void afterBulk(long id, BulkRequest request, List<Void> contexts, Throwable failure) {
        System.err.println(failure);
        while (true) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            try {
                afterBulk(id, request, contexts, client.bulk(request));
                return;
            } catch (IOException | RuntimeException again) {
                System.err.println(again);
            }
        }
    }
}
