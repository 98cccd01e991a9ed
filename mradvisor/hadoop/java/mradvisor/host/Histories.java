package mradvisor.host;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import mradvisor.hook.Ending;
import mradvisor.hook.Site;
import mradvisor.messages.AskHistory;
import mradvisor.messages.AskWeb;
import mradvisor.messages.HistoryFolders;
import mradvisor.messages.PastJob;
import mradvisor.messages.WebPage;
import mradvisor.shared.Reflect;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;
import org.apache.hadoop.mapreduce.v2.util.MRWebAppUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.KerberosAuthenticator;
import org.apache.hadoop.security.ssl.SSLFactory;

/** Finds a cluster's finished jobs: the folders that hold their histories, and what the history server says. */
final class Histories {
  private static final int TIMEOUT_MS = 120_000;

  private final Configuration site;
  private final AuthenticatedURL.Token token = new AuthenticatedURL.Token();
  private ClientProtocol client;
  private SSLFactory tls;

  Histories(Configuration site) {
    this.site = site;
  }

  HistoryFolders folders() throws IOException {
    return new HistoryFolders()
        .done(qualified(JobHistoryUtils.getConfiguredHistoryServerDoneDirPrefix(site)))
        .intermediate(qualified(JobHistoryUtils.getConfiguredHistoryIntermediateDoneDirPrefix(site)))
        .isLocalMode(Site.isLocal(site));
  }

  private String qualified(String folder) throws IOException {
    Path path = new Path(folder);
    return path.getFileSystem(site).makeQualified(path).toString();
  }

  PastJob pastJob(AskHistory request) throws Exception {
    if (Site.isLocal(site)) {
      throw new IOException("Hadoop is in local mode, which keeps no history");
    }
    if (client == null) {
      client = (ClientProtocol) Reflect.get(new Cluster(site), "client");
    }
    JobStatus status = client.getJobStatus(JobID.forName(request.jobId()));
    if (status == null) {
      throw new IOException("Unknown Job " + request.jobId());
    }
    return new PastJob()
        .name(Objects.toString(status.getJobName(), ""))
        .user(status.getUsername())
        .startMs(status.getStartTime())
        .finishMs(status.getFinishTime())
        .historyFile(status.getHistoryFile())
        .confFile(status.getJobFile())
        .end(Ending.describe(client, status, request.maxTasks()));
  }

  WebPage page(AskWeb request) throws Exception {
    MRWebAppUtil.initialize(site);
    URL url = new URL(MRWebAppUtil.getJHSWebappURLWithScheme(site) + request.path());
    HttpURLConnection connection = UserGroupInformation.getCurrentUser()
        .doAs((PrivilegedExceptionAction<HttpURLConnection>) () -> open(url));
    connection.setRequestProperty("Accept", request.mediaType());
    if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
      throw new IOException(connection.getResponseCode() + " " + connection.getResponseMessage() + " for " + url);
    }
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (InputStream in = connection.getInputStream()) {
      byte[] buffer = new byte[1 << 16];
      for (int count; (count = in.read(buffer)) > 0; ) {
        content.write(buffer, 0, count);
        if (content.size() > request.maxBytes()) {
          throw new IOException(url + " is larger than the limit of " + (request.maxBytes() >> 20) + " MB");
        }
      }
    }
    return new WebPage().content(content.toByteArray());
  }

  /** Hadoop's own client tries Kerberos, and else gives the user's name. */
  private HttpURLConnection open(URL url) throws Exception {
    if (tls == null && url.getProtocol().equals("https")) {
      tls = new SSLFactory(SSLFactory.Mode.CLIENT, site);
      tls.init();
    }
    return new AuthenticatedURL(new KerberosAuthenticator(), connection -> {
      connection.setConnectTimeout(TIMEOUT_MS);
      connection.setReadTimeout(TIMEOUT_MS);
      return tls == null ? connection : tls.configure(connection);
    }).openConnection(url, token);
  }
}
