package mradvisor.hook;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;

/** The ResourceManager cancels a job's delegation tokens when the job ends, so a second job needs new ones. */
final class Tokens {
  private static final String HDFS = "HDFS_DELEGATION_TOKEN";
  /** A NameNode's client fetches this with its own token. */
  private static final String KEY_SERVER = "kms-dt";

  /** Returns whether each token that would be cancelled can be fetched anew. If not, they must outlive the first job. */
  static boolean canBeReplaced(Credentials credentials, UserGroupInformation user) {
    try {
      for (Token<?> token : credentials.getAllTokens()) {
        String kind = token.getKind().toString();
        boolean fetched = hasTicket(user) && (kind.equals(HDFS) || kind.equals(KEY_SERVER));
        if (!fetched && token.isManaged()) {
          return false;
        }
      }
      return true;
    } catch (IOException unknown) {
      return false;
    }
  }

  /** Gives a copy of the credentials, with a new token from each NameNode that they had one from. */
  static Credentials replaced(Credentials old, UserGroupInformation user, Configuration conf) throws IOException {
    Credentials fresh = new Credentials();
    for (Token<?> token : old.getAllTokens()) {
      if (hasTicket(user) && token.getKind().toString().equals(HDFS)) {
        // The service is "host:port", or "ha-hdfs:" and a name service.
        Path nameNode = new Path("hdfs://" + token.getService().toString().replaceFirst("^ha-hdfs:", "") + "/");
        TokenCache.obtainTokensForNamenodes(fresh, new Path[] {nameNode}, conf);
      }
    }
    fresh.mergeAll(old);
    return fresh;
  }

  private static boolean hasTicket(UserGroupInformation user) {
    return (user.getRealUser() == null ? user : user.getRealUser()).hasKerberosCredentials();
  }
}
