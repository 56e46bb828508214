<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Media;

use Generator;
use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\App\Filesystem\DirectoryList;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Filesystem;
use Magento\Framework\Filesystem\Directory\WriteInterface;
use Magento\Framework\Filesystem\Driver\File;

/**
 * The part of pub/media that belongs to the gallery. The rest holds customers' uploads and paid downloads.
 *
 * A doubtful path is refused, never repaired. A gallery folder may itself be a symbolic link, as deployments
 * make them; no link below one is followed.
 */
class Folders
{
    private const SETTING = 'system/media_storage_configuration/allowed_resources/media_gallery_image_folders';
    private const SEGMENT = '~^[^.\x00-\x1F\x7F\\\\][^\x00-\x1F\x7F\\\\]{0,254}$~uD';
    // One dot only: some web servers run name.php.png as PHP.
    private const NEW_PATH = '~^(?:\w[\w-]{0,89}/){1,10}\w[\w-]{0,89}\.[a-z]+$~D';

    public function __construct(
        private readonly Filesystem $filesystem,
        private readonly ScopeConfigInterface $config,
    ) {
    }

    public function media(): WriteInterface
    {
        return $this->filesystem->getDirectoryWrite(DirectoryList::MEDIA);
    }

    /**
     * @return string[]
     */
    public function roots(): array
    {
        $roots = array_map(fn ($each) => trim((string) $each, '/'), (array) $this->config->getValue(self::SETTING));
        return array_values(array_unique(array_filter($roots)));
    }

    public function check(string $path): void
    {
        $within = array_filter($this->roots(), fn (string $root) => str_starts_with("$path/", "$root/"));
        if (!$within || preg_grep(self::SEGMENT, explode('/', $path), PREG_GREP_INVERT) || !mb_check_encoding($path)) {
            $roots = implode(', ', $this->roots());
            throw new InputException(__('That is not a plain path in the gallery, whose folders are: %1.', $roots));
        }
        for ($part = $path; !in_array($part, $within, true); $part = dirname($part)) {
            if ($this->isLink($part)) {
                throw new InputException(__('%1 is a symbolic link, which is not followed.', $part));
            }
        }
    }

    public function checkImage(string $path): void
    {
        $this->check($path);
        if (Images::typeOf($path) === null) {
            throw new InputException(__('The name of a gallery image ends in .jpg, .jpeg, .png or .gif.'));
        }
    }

    public function checkNewImage(string $path): void
    {
        $this->checkImage($path);
        if (!preg_match(self::NEW_PATH, $path)) {
            throw new InputException(
                __('A new name has up to 90 letters, digits, dashes and underscores, at most 10 folders deep.')
            );
        }
    }

    /**
     * @return Generator<string> the path of every image in a folder and below it
     */
    public function imagesIn(string $folder): Generator
    {
        $driver = $this->media()->getDriver();
        $absolute = $this->media()->getAbsolutePath() . $folder;
        foreach ($driver->isDirectory($absolute) ? $driver->readDirectory($absolute) : [] as $entry) {
            $name = substr(strrchr('/' . rtrim($entry, '/'), '/'), 1);
            if (!preg_match(self::SEGMENT, $name) || $this->isLink("$folder/$name")) {
                continue;
            }
            yield from Images::typeOf($name) ? ["$folder/$name"] : $this->imagesIn("$folder/$name");
        }
    }

    private function isLink(string $path): bool
    {
        return $this->media()->getDriver() instanceof File && is_link($this->media()->getAbsolutePath() . $path);
    }
}
