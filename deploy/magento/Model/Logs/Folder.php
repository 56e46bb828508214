<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Logs;

/**
 * Reads the plain files below one folder, and nothing that a link in it points to.
 *
 * The folder itself may be a link, as it is where releases share their var/log.
 */
class Folder
{
    private const MOST_NAMES_SEEN = 20000;

    private readonly string|false $root;

    public function __construct(string $path)
    {
        $this->root = realpath($path);
    }

    /**
     * The files whose names match, newest first.
     *
     * @return list<array{name: string, size: int, mtime: int}>
     */
    public function files(string $pattern, string $within = ''): array
    {
        $path = $this->resolve($within);
        $names = $path && is_dir($path) && is_readable($path) ? new \FilesystemIterator($path) : new \EmptyIterator();
        $files = [];
        foreach (new \LimitIterator(new \NoRewindIterator($names), 0, self::MOST_NAMES_SEEN) as $entry) {
            $name = ltrim("$within/{$entry->getFilename()}", '/');
            if (preg_match($pattern, $entry->getFilename()) && $file = $this->file($name)) {
                $files[] = $file;
            }
        }
        usort($files, fn (array $a, array $b) => [$b['mtime'], $a['name']] <=> [$a['mtime'], $b['name']]);
        return $files;
    }

    /** @return ?array{name: string, size: int, mtime: int} */
    public function file(string $name): ?array
    {
        $path = $this->resolve($name);
        return $path && is_file($path) && is_readable($path)
            ? ['name' => $name, 'size' => filesize($path), 'mtime' => filemtime($path)]
            : null;
    }

    public function read(string $name, int $offset, int $length): ?string
    {
        $handle = $this->file($name) ? fopen("$this->root/$name", 'rb') : false;
        if (!$handle) {
            return null;
        }
        try {
            // What was opened must be what is there under that name, and not the target of a link swapped in since.
            clearstatcache();
            [$opened, $named] = [fstat($handle), lstat("$this->root/$name")];
            $same = [$opened['dev'], $opened['ino']] === [$named['dev'], $named['ino']];
            return $same ? (string) stream_get_contents($handle, $length, $offset) : null;
        } finally {
            fclose($handle);
        }
    }

    /** The path, if no part of it is a link or climbs out. */
    private function resolve(string $name): ?string
    {
        if ($this->root === false || str_contains($name, "\0")) {
            return null;
        }
        $path = rtrim("$this->root/$name", '/');
        // PHP remembers resolved paths across requests.
        clearstatcache(true, $path);
        return realpath($path) === $path ? $path : null;
    }
}
