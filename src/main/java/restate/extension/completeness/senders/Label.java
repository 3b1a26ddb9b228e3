package restate.extension.completeness.senders;

/**
 * A sender's name, as far as its path has been read. The name is made of the phrases that tell it
 * from other senders, such as {@code region=eu} and {@code web-01}, joined by slashes.
 *
 * @param done the finished phrases of the name
 * @param phrase the phrase that is being read
 * @param tellsApart whether a word of that phrase differs between senders
 * @param lastWord the word before the next one, or nothing if that was taken out
 */
record Label(String done, String phrase, boolean tellsApart, String lastWord) {
  static final Label EMPTY = new Label("", "", false, "");

  /** Adds a word. After a dot or an underscore, only a number goes on with the phrase. */
  Label with(char separator, String word, boolean differs) {
    boolean breaks =
        phrase.isEmpty()
            || separator == '/'
            || ((separator == '.' || separator == '_') && !Character.isDigit(word.charAt(0)));
    return breaks
        ? new Label(name(), word, differs, word)
        : new Label(done, phrase + separator + word, tellsApart || differs, word);
  }

  /** Passes over a word that is no part of any name. */
  Label withoutWord() {
    return new Label(name(), "", false, "");
  }

  String name() {
    return !tellsApart ? done : done.isEmpty() ? phrase : done + "/" + phrase;
  }
}
