package restate.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;

/** The secret key of {@code mask: hmac}. Nothing stores or prints it. */
public final class MaskKey {
  public static final String VARIABLE = "RESTATE_MASK_KEY";

  /** The form of every mask, as a regular expression. */
  public static final String MASK = "[0-9a-f]{64}";

  private final HashFunction hmac;
  private final String key;

  public MaskKey(String key) {
    this.key = key;
    this.hmac = Hashing.hmacSha256(key.getBytes(UTF_8));
  }

  /** Returns the key itself, for handing it to a job as a secret. */
  public byte[] reveal() {
    return key.getBytes(UTF_8);
  }

  /** Returns the HMAC-SHA-256 of a value, in hexadecimal. */
  public String mask(byte[] value) {
    return hmac.hashBytes(value).toString();
  }

  /** Returns a text that tells this key from others. No value in UTF-8 has it as its mask. */
  public String fingerprint() {
    return mask(new byte[] {-1}).substring(0, 16);
  }

  /** Returns the key, or fails unless it is the one with this fingerprint, if there is one. */
  @CanIgnoreReturnValue
  public static MaskKey require(Optional<MaskKey> key, @Nullable String fingerprint) {
    if (key.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "A column is masked, and $" + VARIABLE + " is not set. Export the table's key.");
    }
    MaskKey found = key.get();
    if (fingerprint != null && !fingerprint.equals(found.fingerprint())) {
      throw new Failure(
          ErrorCode.CONFIG,
          "$"
              + VARIABLE
              + " is not the key with which this table was masked, so equal values would get different masks.\nExport that key. To change keys, load a new table.");
    }
    return found;
  }
}
