package restate.docs;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.testing.TestFiles;

/** A Markdown file, or a section of one. */
record Page(Path file, String text) {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(\\w*)\n(.*?)^ *```");
  private static final String CODE_SPAN = "`([^`]+)`";

  /** A fenced block of code. */
  record Block(String language, String text) {
    boolean isShell() {
      return language.equals("sh");
    }
  }

  static Page read(Path file) {
    return new Page(file, TestFiles.read(file));
  }

  static Stream<Page> all() {
    return Stream.concat(
            Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md").map(Path::of),
            TestFiles.files(Path.of("docs")).stream())
        .filter(file -> file.toString().endsWith(".md"))
        .map(Page::read);
  }

  /** Returns what is under a heading of the second level. */
  Page section(String heading) {
    return Splitter.on("\n## ")
        .splitToStream(text)
        .filter(section -> section.startsWith(heading + "\n"))
        .map(section -> new Page(file, section))
        .findFirst()
        .orElseThrow();
  }

  List<Block> blocks() {
    return BLOCK
        .matcher(text)
        .results()
        .map(found -> new Block(found.group(1), found.group(2)))
        .toList();
  }

  Stream<String> blocks(String language) {
    return blocks().stream().filter(block -> block.language().equals(language)).map(Block::text);
  }

  /** Returns the arguments of each command of restate in the shell's blocks. */
  Stream<List<String>> commands() {
    return blocks("sh").flatMap(ShellCommands::in);
  }

  Stream<String> codeSpans() {
    return find(CODE_SPAN, prose());
  }

  /** Returns the targets of the links and images that have no scheme. */
  Stream<String> relativeLinks() {
    return find("]\\((?!\\w+:)([^)]*)\\)", prose().replaceAll(CODE_SPAN, ""));
  }

  /** Returns the headings' anchors, as GitHub makes them. */
  List<String> anchors() {
    Multiset<String> seen = HashMultiset.create();
    return find("(?m)^#+ (.*)", prose())
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .map(anchor -> seen.add(anchor, 1) == 0 ? anchor : anchor + "-" + (seen.count(anchor) - 1))
        .toList();
  }

  @Override
  public String toString() {
    return file.toString();
  }

  private String prose() {
    return BLOCK.matcher(text).replaceAll("");
  }

  /** Returns the first group of each match. */
  static Stream<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(found -> found.group(1));
  }
}
