<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Media;

use Magento\Cms\Model\Wysiwyg\Images\Storage;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Filesystem\Driver\File;
use Magento\MediaGallerySynchronizationApi\Api\SynchronizeFilesInterface;
use Magento\MediaStorage\Helper\File\Storage\Database;
use Storehand\Companion\Api\Data\Media\Asset;
use Storehand\Companion\Api\Data\Media\AssetList;
use Storehand\Companion\Api\Data\Media\AssetUse;
use Storehand\Companion\Api\MediaGalleryInterface;
use Storehand\Companion\Model\FinerRights;
use Storehand\Companion\Model\OptionalModules;
use Throwable;

class MediaGallery implements MediaGalleryInterface
{
    public function __construct(
        private readonly Folders $folders,
        private readonly Images $images,
        private readonly Assets $assets,
        private readonly Uses $uses,
        private readonly OptionalModules $modules,
        private readonly ScopeConfigInterface $config,
        private readonly FinerRights $rights,
    ) {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): AssetList
    {
        return $this->assets->search($searchCriteria);
    }

    public function get(string $path): Asset
    {
        return $this->assets->get($path);
    }

    public function getUses(string $path): array
    {
        $this->folders->checkImage($path);
        return $this->uses->of($path);
    }

    public function upload(string $path, string $mimeType, string $content): Asset
    {
        $this->insistOn('Magento_MediaGalleryUiApi::upload_assets');
        $this->folders->checkNewImage($path);
        $media = $this->folders->media();
        if ($media->isExist($path)) {
            throw new InputException(__('%1 already exists, and nothing is overwritten.', $path));
        }
        if (!in_array(dirname($path), $this->folders->roots(), true) && !$media->isDirectory(dirname($path))) {
            $this->insistOn('Magento_MediaGalleryUiApi::create_folder');
        }
        // Mode x fails if the file has appeared meanwhile, but Magento's driver for S3 refuses it.
        $mode = $media->getDriver() instanceof File ? 'x' : 'w';
        $media->writeFile($path, $this->images->decode($path, $mimeType, $content), $mode);
        try {
            $this->register($path);
        } catch (Throwable $error) {
            $this->remove($path);
            throw $error;
        }
        return $this->assets->get($path);
    }

    public function delete(string $path): bool
    {
        $this->insistOn('Magento_MediaGalleryUiApi::delete_assets');
        $this->assets->get($path);
        $places = array_map(
            fn (AssetUse $use) => "{$use->getKind()} {$use->getName()} ({$use->getField()})",
            $this->uses->of($path),
        );
        if ($places) {
            throw new InputException(__('%1 is in use: %2.', $path, implode(', ', $places)));
        }
        $this->remove($path);
        return true;
    }

    /**
     * The index is kept even while the newer gallery is off, so that it is right when that is switched on.
     */
    private function register(string $path): void
    {
        $this->modules->get(Database::class)->saveFile($path);
        if ($this->modules->has('Magento_MediaGallerySynchronization')) {
            $this->modules->get(SynchronizeFilesInterface::class)->execute([$path]);
        }
    }

    /**
     * With its thumbnail, its rendition and its row in the index.
     */
    private function remove(string $path): void
    {
        $this->modules->get(Storage::class)->deleteFile($this->folders->media()->getAbsolutePath($path));
    }

    /**
     * Only the newer gallery has a right for each action.
     */
    private function insistOn(string $resource): void
    {
        $applies = $this->modules->has('Magento_MediaGalleryUi')
            && $this->config->isSetFlag('system/media_gallery/enabled');
        if ($applies) {
            $this->rights->insistOn($resource);
        }
    }
}
