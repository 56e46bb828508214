<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform;

use Storehand\Companion\Api\Data\Platform\Package;
use Storehand\Companion\Api\Data\Platform\PatchRecord;
use Storehand\Companion\Api\Data\Platform\Requirement;

/**
 * The packages and patches that Composer's files record. Nothing is run, and no address is passed on, since those
 * of private repositories hold credentials.
 */
class ComposerProject
{
    private const INSTALLED = 'vendor/composer/installed.json';
    private const MOST_PATCHES = 2000;

    /** @var array<string, array<mixed>> */
    private array $files = [];

    /** @var array<string, string> */
    private array $unreadable = [];

    public function __construct(private readonly string $root)
    {
    }

    /** @return Package[] */
    public function packages(): array
    {
        $direct = array_change_key_case((array) ($this->json('composer.json')['require'] ?? []));
        $packages = [];
        foreach ($this->installed() as $package) {
            $requires = [];
            foreach (array_filter((array) ($package['require'] ?? []), is_string(...)) as $name => $constraint) {
                $requires[] = new Requirement(strtolower((string) $name), $constraint);
            }
            $name = strtolower($package['name']);
            $packages[] = new Package($name, $package['version'], isset($direct[$name]), $requires);
        }
        return $packages;
    }

    /** @return PatchRecord[] */
    public function patches(): array
    {
        $extra = $this->json('composer.json')['extra'] ?? [];
        $named = $extra['patches-file'] ?? $extra['composer-patches']['patches-file'] ?? 'patches.json';
        $ownFiles = array_filter((array) $named, is_string(...));
        $sources = [
            // Where version 1 of cweagans/composer-patches notes what it has applied; version 2 has a lock file.
            'installed.json' => array_column(array_column($this->installed(), 'extra'), 'patches_applied'),
            'patches.lock.json' => $this->json('patches.lock.json')['patches'] ?? [],
            'composer.json' => [
                $extra['patches'] ?? [],
                array_map(fn (string $file) => $this->json($file)['patches'] ?? [], $ownFiles),
            ],
            'm2-hotfixes' => $this->patchFiles('m2-hotfixes'),
            'patches' => $this->patchFiles('patches'),
        ];
        $records = [];
        foreach ($sources as $source => $entries) {
            foreach (array_unique(iterator_to_array(self::names((array) $entries), false)) as $name) {
                $records[] = new PatchRecord($source, $name);
            }
        }
        return array_slice($records, 0, self::MOST_PATCHES);
    }

    /**
     * The files asked for so far that are there, but closed to PHP or broken.
     *
     * @return string[]
     */
    public function unreadable(): array
    {
        return array_values($this->unreadable);
    }

    /** What is in vendor/ counts for more than what the lock file says should be. */
    private function installed(): array
    {
        $packages = $this->json(self::INSTALLED)['packages'] ?? $this->json('composer.lock')['packages'] ?? [];
        return array_filter(
            (array) $packages,
            fn ($package) => is_string($package['name'] ?? null) && is_string($package['version'] ?? null)
        );
    }

    /**
     * A patch is a description that maps to a file, a record with both, or just a file.
     *
     * @param array<mixed> $entries
     * @return \Generator<string>
     */
    private static function names(array $entries): \Generator
    {
        foreach ($entries as $key => $entry) {
            $location = is_array($entry) ? $entry['url'] ?? $entry['source'] ?? null : $entry;
            if (is_string($location)) {
                $description = $entry['description'] ?? $key;
                $file = basename((string) parse_url($location, PHP_URL_PATH));
                $name = is_string($description) ? "$description: $file" : $file;
                yield preg_replace(['~\w+://\S+ ?~', '/[^ -~]+/', '/^.{300}\K.+/'], ['', '?', ''], $name);
            } elseif (is_array($entry)) {
                yield from self::names($entry);
            }
        }
    }

    /** @return string[] */
    private function patchFiles(string $folder): array
    {
        $path = "$this->root/$folder";
        if (is_dir($path) && !is_readable($path)) {
            $this->unreadable[$folder] = $folder;
        }
        return array_values(preg_grep('/\.(patch|diff)$/', [...glob("$path/*") ?: [], ...glob("$path/*/*") ?: []]));
    }

    /** @return array<mixed> */
    private function json(string $name): array
    {
        if (!isset($this->files[$name])) {
            $path = "$this->root/$name";
            $content = is_file($path) && is_readable($path) ? json_decode(file_get_contents($path), true) : null;
            if (!is_array($content) && file_exists($path)) {
                $this->unreadable[$name] = $name;
            }
            $this->files[$name] = is_array($content) ? $content : [];
        }
        return $this->files[$name];
    }
}
