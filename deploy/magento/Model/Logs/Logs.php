<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Logs;

use Magento\Framework\App\Filesystem\DirectoryList;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Storehand\Companion\Api\Data\Logs\File;
use Storehand\Companion\Api\Data\Logs\Files;
use Storehand\Companion\Api\Data\Logs\Report;
use Storehand\Companion\Api\Data\Logs\Tail;
use Storehand\Companion\Api\LogsInterface;

class Logs implements LogsInterface
{
    private const LOG_NAME = '/^\w[\w.-]{0,100}\.log(?:\.\d{1,4})?$/D';
    // A page's report is named by a hash. One of a fatal error in the API has a number, and lies in api/.
    private const REPORT_ID = '~^(?:[0-9a-f]{64}|(?:api/)?\d{1,20})$~D';

    private const MOST_BYTES_READ = 1024 * 1024;
    private const MOST_BYTES_ANSWERED = 200000;
    private const MOST_ENTRIES = 500;
    private const MOST_FRAMES = 50;
    private const MOST_LOGS_LISTED = 300;
    private const MOST_REPORTS_LISTED = 20;

    public function __construct(
        private readonly DirectoryList $directories,
        private readonly Entries $entries,
        private readonly Redactor $redactor,
    ) {
    }

    public function getList(): Files
    {
        $logs = $this->logs()->files(self::LOG_NAME);
        $reports = [...$this->reports()->files(self::REPORT_ID), ...$this->reports()->files(self::REPORT_ID, 'api')];
        usort($reports, fn (array $a, array $b) => $b['mtime'] <=> $a['mtime']);
        return new Files(
            logs: array_map(self::describe(...), array_slice($logs, 0, self::MOST_LOGS_LISTED)),
            logCount: count($logs),
            reports: array_map(self::describe(...), array_slice($reports, 0, self::MOST_REPORTS_LISTED)),
        );
    }

    public function getTail(string $name, int $limit = 50, int $frames = 5, string $contains = ''): Tail
    {
        self::checkRange('limit', $limit, 1, self::MOST_ENTRIES);
        self::checkRange('frames', $frames, 0, self::MOST_FRAMES);
        $file = preg_match(self::LOG_NAME, $name) ? $this->logs()->file($name) : null;
        $offset = max(0, ($file['size'] ?? 0) - self::MOST_BYTES_READ);
        $text = $file ? $this->logs()->read($name, $offset, self::MOST_BYTES_READ) : null;
        if ($text === null) {
            throw new NoSuchEntityException(__('There is no such log.'));
        }
        $entries = $this->entries->newestFirst($this->withShortPaths($text), $offset > 0, $frames);
        $found = [];
        $bytes = 0;
        foreach ($entries as $entry) {
            // The masked text is searched, so that a secret cannot be guessed letter by letter.
            if ($contains !== '' && stripos($entry, $contains) === false) {
                continue;
            }
            $bytes += strlen($entry);
            if (count($found) === $limit || $bytes > self::MOST_BYTES_ANSWERED) {
                return new Tail($found, moreEntries: true, wholeFile: $offset === 0);
            }
            $found[] = $entry;
        }
        return new Tail($found, moreEntries: false, wholeFile: $entries->getReturn());
    }

    public function getReport(string $id, int $frames = 15): Report
    {
        self::checkRange('frames', $frames, 0, self::MOST_FRAMES);
        $file = preg_match(self::REPORT_ID, $id) ? $this->findReport($id) : null;
        $text = $file ? $this->reports()->read($file['name'], 0, self::MOST_BYTES_READ) : null;
        if ($text === null) {
            throw new NoSuchEntityException(__('There is no such error report.'));
        }
        // Its message, trace and URL; or for the API just a message.
        $parts = array_filter((array) (json_decode($text, true) ?? $text), is_string(...));
        $lines = explode("\n", $this->withShortPaths(trim(($parts[0] ?? '') . "\n" . ($parts[1] ?? ''))));
        return new Report(
            id: $id,
            modifiedAt: self::describe($file)->getModifiedAt(),
            text: $this->entries->entry($lines, $frames),
            url: isset($parts['url']) ? $this->redactor->firstLine($parts['url']) : null,
        );
    }

    /** With a nesting level set, each level is a folder named by the id's next two characters. */
    private function findReport(string $id): ?array
    {
        $folder = '';
        foreach (str_starts_with($id, 'api/') ? [] : str_split($id, 2) as $pair) {
            if ($file = $this->reports()->file($folder . $id)) {
                return $file;
            }
            $folder .= "$pair/";
        }
        return $this->reports()->file($folder . $id) ?? $this->reports()->file("api/$id");
    }

    private function logs(): Folder
    {
        return new Folder($this->directories->getPath(DirectoryList::LOG));
    }

    private function reports(): Folder
    {
        return new Folder($this->directories->getPath(DirectoryList::VAR_DIR) . '/report');
    }

    private function withShortPaths(string $text): string
    {
        return str_replace(" {$this->directories->getRoot()}/", ' ', $text);
    }

    /** @param array{name: string, size: int, mtime: int} $file */
    private static function describe(array $file): File
    {
        return new File($file['name'], $file['size'], gmdate('Y-m-d H:i:s', $file['mtime']));
    }

    private static function checkRange(string $name, int $value, int $least, int $most): void
    {
        if ($value < $least || $value > $most) {
            throw new InputException(__('"%1" must be from %2 to %3.', $name, $least, $most));
        }
    }
}
