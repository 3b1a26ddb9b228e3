package restate.read;

/** Text that is no value of its column. The message goes on from {@code x is "12.7", }. */
final class BadValue extends Exception {
  BadValue(String why) {
    // No stack trace: a file may have millions of them.
    super(why, null, false, false);
  }
}
