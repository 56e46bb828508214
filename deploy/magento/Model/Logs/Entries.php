<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Logs;

/**
 * Turns the end of a log into entries: a dated line with the lines that follow it, such as a stack trace.
 */
class Entries
{
    private const DATED = '/^\[?(?:\d{4}-\d\d-\d\d[T ]|\d\d-[A-Z][a-z]{2}-\d{4} )\d\d:\d\d/';
    private const FRAME = '/^#\d+ /';
    private const MOST_LINES = 30000;
    private const MOST_LINES_IN_ENTRY = 80;

    public function __construct(private readonly Redactor $redactor)
    {
    }

    /**
     * Masked entries, newest first. When it is exhausted, it returns whether all of the text was looked at.
     *
     * @param bool $cut whether the text begins somewhere inside the file
     * @return \Generator<int, string, null, bool>
     */
    public function newestFirst(string $text, bool $cut, int $frames): \Generator
    {
        $lines = preg_split('/\r?\n/', $text);
        // A first line that was cut could begin with the second half of a secret.
        $first = max((int) $cut, count($lines) - self::MOST_LINES);
        $lines = array_filter(array_slice($lines, $first), fn (string $line) => trim($line) !== '');
        $dated = preg_grep(self::DATED, $lines);
        $entry = [];
        foreach (array_reverse($lines, true) as $number => $line) {
            $entry[] = $line;
            if (!$dated || isset($dated[$number])) {
                yield $this->entry(array_reverse($entry), $frames);
                $entry = [];
            }
        }
        if ($entry && $first === 0) {
            yield $this->entry(array_reverse($entry), $frames);
        }
        return $first === 0;
    }

    /**
     * One masked entry, in which each stack trace keeps its first frames.
     *
     * @param string[] $lines
     */
    public function entry(array $lines, int $frames): string
    {
        $kept = [];
        $run = 0;
        foreach ([...$lines, null] as $line) {
            if ($line !== null && preg_match(self::FRAME, $line)) {
                if (++$run <= $frames) {
                    // A frame shows the call's strings, and nothing says which of them is a password.
                    $kept[] = preg_replace("/'.*'|'.*/", "'…'", $line) ?? '#';
                }
                continue;
            }
            if ($run > $frames) {
                $kept[] = sprintf('… %d more frames', $run - $frames);
            }
            $run = 0;
            if ($line !== null) {
                $kept[] = $line;
            }
        }
        $more = count($kept) - self::MOST_LINES_IN_ENTRY;
        $shown = $this->redactor->lines(array_slice($kept, 0, self::MOST_LINES_IN_ENTRY));
        return $more > 0 ? "$shown\n… $more more lines" : $shown;
    }
}
