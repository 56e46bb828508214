<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Media;

use Magento\Framework\Api\Filter;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\MediaGalleryApi\Api\GetAssetsByPathsInterface;
use Storehand\Companion\Api\Data\Media\Asset;
use Storehand\Companion\Api\Data\Media\AssetList;
use Storehand\Companion\Model\Content\Tables;
use Storehand\Companion\Model\OptionalModules;

/**
 * Reads the gallery from its files, since only the newer gallery has an index, and that may be empty.
 */
class Assets
{
    private const MOST_FILES = 100_000;
    private const MOST_BYTES_READ = 32 * 1024 * 1024;

    public function __construct(
        private readonly Folders $folders,
        private readonly Images $images,
        private readonly OptionalModules $modules,
    ) {
    }

    public function search(SearchCriteriaInterface $criteria): AssetList
    {
        [$size, $offset] = Tables::pageOf($criteria);
        [$folders, $patterns] = $this->filtersIn($criteria);
        [$paths, $seen] = [[], 0];
        foreach ($folders as $folder) {
            foreach ($this->folders->imagesIn($folder) as $path) {
                if (++$seen > self::MOST_FILES) {
                    break 2;
                }
                $paths[] = $path;
            }
        }
        foreach ($patterns as $pattern) {
            $paths = preg_grep($pattern, $paths);
        }
        $paths = array_unique($paths);
        sort($paths, SORT_STRING);
        $assets = array_map(fn (string $path) => $this->describe($path), array_slice($paths, $offset, $size));
        return new AssetList($assets, count($paths), $seen <= self::MOST_FILES);
    }

    public function get(string $path): Asset
    {
        $this->folders->checkImage($path);
        $media = $this->folders->media();
        if (!$media->isFile($path)) {
            throw NoSuchEntityException::singleField('path', $path);
        }
        $bytes = $media->stat($path)['size'] <= self::MOST_BYTES_READ ? $media->readFile($path) : null;
        return $this->describe($path, $bytes, $this->galleryId($path));
    }

    private function describe(string $path, ?string $bytes = null, ?int $galleryId = null): Asset
    {
        $media = $this->folders->media();
        $stat = $media->getDriver()->stat($media->getAbsolutePath() . $path);
        $header = $bytes ? $this->images->headerOf($bytes) : null;
        return new Asset(
            $path,
            (int) $stat['size'],
            gmdate('Y-m-d H:i:s', (int) $stat['mtime']),
            $header[0] ?? null,
            $header[1] ?? null,
            $bytes === null ? null : hash('sha256', $bytes),
            $galleryId,
        );
    }

    private function galleryId(string $path): ?int
    {
        if (!$this->modules->has('Magento_MediaGallery')) {
            return null;
        }
        $indexed = $this->modules->get(GetAssetsByPathsInterface::class)->execute([$path]);
        return $indexed ? reset($indexed)->getId() : null;
    }

    /**
     * @return array{string[], string[]} the folders to look in, and the patterns that a path must match
     */
    private function filtersIn(SearchCriteriaInterface $criteria): array
    {
        [$folders, $patterns] = [$this->folders->roots(), []];
        foreach ($criteria->getFilterGroups() as $group) {
            $filters = array_values($group->getFilters() ?? []);
            $kinds = array_map(fn (Filter $each) => "{$each->getField()} {$each->getConditionType()}", $filters);
            if ($kinds === ['folder eq']) {
                $folders = [(string) $filters[0]->getValue()];
                $this->folders->check($folders[0]);
            } elseif ($kinds === ['path like'] && mb_check_encoding((string) $filters[0]->getValue())) {
                $patterns[] = $this->likePattern((string) $filters[0]->getValue());
            } else {
                throw new InputException(__('A filter group holds one filter: folder with eq, or path with like.'));
            }
        }
        return [$folders, $patterns];
    }

    private function likePattern(string $like): string
    {
        $translate = fn (array $token) => ['%' => '.*', '_' => '.'][$token[0]] ?? preg_quote($token[1], '~');
        return '~^' . preg_replace_callback('~\\\\?(.)~us', $translate, $like) . '$~iu';
    }
}
