package restate.localhive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** Accepts any user name with the password that is in the {@code password} file. */
public final class PasswordCheck implements PasswdAuthenticationProvider {
  private static final AtomicBoolean LOGGED_IN = new AtomicBoolean();

  @Override
  public void Authenticate(String user, String password) throws AuthenticationException {
    byte[] expected;
    try {
      expected = Files.readAllBytes(Path.of("password"));
    } catch (IOException e) {
      throw new AuthenticationException("The password file cannot be read", e);
    }
    if (!MessageDigest.isEqual(expected, password.getBytes(UTF_8))) {
      throw new AuthenticationException("Wrong password");
    }
    LOGGED_IN.set(true);
  }

  static boolean loggedInSinceLastAsked() {
    return LOGGED_IN.getAndSet(false);
  }
}
