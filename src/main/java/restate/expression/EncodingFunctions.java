package restate.expression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static restate.expression.Types.BIGINT;
import static restate.expression.Types.BINARY;
import static restate.model.ColumnType.STRING;

import com.google.common.hash.Hashing;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.URLStreamHandler;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Hashes, encodings, URLs and JSON. */
final class EncodingFunctions {
  /** With this, a URL of any scheme is only taken apart. No handler is looked up for it. */
  private static final class NoConnection extends URLStreamHandler {
    @Override
    protected URLConnection openConnection(URL url) {
      throw new UnsupportedOperationException();
    }
  }

  private EncodingFunctions() {}

  static @Nullable Term<?> bind(Call call) {
    return switch (call.name()) {
      case "md5" -> digest(call, "MD5");
      case "sha", "sha1" -> digest(call, "SHA-1");
      case "sha2" -> digest(call, sha2(call.integer(1).constantValue("the number of bits")));
      case "crc32" ->
          call.bytes(0).map(BIGINT, bytes -> Hashing.crc32().hashBytes(bytes).padToLong());
      case "hex" ->
          Types.isWhole(call.type(0))
              ? call.whole(0).map(STRING, whole -> Long.toHexString(whole).toUpperCase(Locale.ROOT))
              : encoded(call, HexFormat.of().withUpperCase()::formatHex);
      case "unhex" ->
          call.text(0)
              .map(BINARY, hex -> HexFormat.of().parseHex(hex.length() % 2 == 0 ? hex : "0" + hex));
      case "base64" -> encoded(call, Base64.getEncoder()::encodeToString);
      case "unbase64" ->
          call.text(0)
              .map(
                  BINARY,
                  text ->
                      Base64.getDecoder().decode(StringUtils.replaceChars(text, "-_\r\n ", "+/")));
      case "conv" ->
          Term.of(STRING, call.text(0), radix(call, 1), radix(call, 2), EncodingFunctions::convert);
      case "url_encode" -> encoded(call, bytes -> URLEncoder.encode(Casts.text(bytes), UTF_8));
      case "url_decode" -> call.text(0).map(EncodingFunctions::urlDecode);
      case "parse_url" -> parseUrl(call);
      case "get_json_object" -> JsonFunctions.get(call.text(0), call.text(1));
      case "to_json" -> call.any(0).map(STRING, JsonFunctions::write);
      default -> null;
    };
  }

  private static Term<String> digest(Call call, String algorithm) {
    return call.bytes(0)
        .map(
            STRING,
            bytes -> HexFormat.of().formatHex(DigestUtils.getDigest(algorithm).digest(bytes)));
  }

  private static String sha2(int bits) {
    return switch (bits) {
      case 0 -> "SHA-256";
      case 224, 256, 384, 512 -> "SHA-" + bits;
      default -> throw new IllegalArgumentException("the bits are 224, 256, 384 or 512");
    };
  }

  private static Term<String> encoded(Call call, Function<byte[], String> encoder) {
    return call.bytes(0)
        .map(
            STRING,
            bytes -> {
              String text = encoder.apply(bytes);
              ValueFault.checkLength(text.length());
              return text;
            });
  }

  private static Term<Integer> radix(Call call, int at) {
    int radix = call.integer(at).constantValue("the base");
    if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) {
      throw new IllegalArgumentException("a base is from 2 to 36");
    }
    return call.integer(at);
  }

  private static String convert(String digits, int from, int to) {
    long bits =
        digits.startsWith("-")
            ? Long.parseLong(digits, from)
            : Long.parseUnsignedLong(digits, from);
    return Long.toUnsignedString(bits, to).toUpperCase(Locale.ROOT);
  }

  /** Decodes to bytes first, since the decoder would replace those that are not UTF-8. */
  private static String urlDecode(String text) {
    String bytes = new String(text.getBytes(UTF_8), ISO_8859_1);
    return Casts.text(URLDecoder.decode(bytes, ISO_8859_1).getBytes(ISO_8859_1));
  }

  private static Term<String> parseUrl(Call call) {
    String name = call.text(1).constantValue("the part");
    Function<URL, @Nullable String> part =
        switch (name) {
          case "HOST" -> URL::getHost;
          case "PATH" -> URL::getPath;
          case "QUERY" -> URL::getQuery;
          case "REF" -> URL::getRef;
          case "PROTOCOL" -> URL::getProtocol;
          case "FILE" -> URL::getFile;
          case "AUTHORITY" -> URL::getAuthority;
          case "USERINFO" -> URL::getUserInfo;
          default ->
              throw new IllegalArgumentException(
                  "the parts are HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY and USERINFO");
        };
    Term<String> parsed = call.text(0).map(text -> partOf(text, part));
    return name.equals("QUERY") && call.has(2)
        ? Term.of(STRING, parsed, call.text(2), EncodingFunctions::parameter)
        : parsed;
  }

  /** Uses {@link URL} as Hive does, since a {@code URI} refuses many that browsers send. */
  private static @Nullable String partOf(String text, Function<URL, @Nullable String> part) {
    try {
      return part.apply(new URL(null, text, new NoConnection()));
    } catch (MalformedURLException e) {
      return null;
    }
  }

  private static @Nullable String parameter(String query, String key) {
    return StringUtils.substringBetween("&" + query + "&", "&" + key + "=", "&");
  }
}
