class Firegate < Formula
  desc "Keeps a coding agent inside the scope of its issue"
  homepage "@HOMEPAGE@"
  version "@VERSION@"
  license "MIT"

@DOWNLOADS@

  def install
    bin.install "firegate"
    generate_completions_from_executable(bin/"firegate", "completions")
    system bin/"firegate", "man", "--dir", man1
  end

  test do
    system "git", "init", "--quiet"
    assert_match "force-push", shell_output("#{bin}/firegate explain --command 'git push --force'")
  end
end
