<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Media\Asset;
use Storehand\Companion\Api\Data\Media\AssetList;

/**
 * The images in the media gallery's folders. Paths are relative to pub/media.
 *
 * @api
 */
interface MediaGalleryInterface
{
    /**
     * Lists images in the order of their paths. The filters are folder (eq) and path (like).
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Media\AssetList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): AssetList;

    /**
     * One image, with its dimensions and digest.
     *
     * @param string $path
     * @return \Storehand\Companion\Api\Data\Media\Asset
     */
    public function get(string $path): Asset;

    /**
     * The content that mentions an image: the first 20 places.
     *
     * @param string $path
     * @return \Storehand\Companion\Api\Data\Media\AssetUse[]
     */
    public function getUses(string $path): array;

    /**
     * Adds an image, given in base64, under a path that is free.
     *
     * @param string $path
     * @param string $mimeType
     * @param string $content
     * @return \Storehand\Companion\Api\Data\Media\Asset
     */
    public function upload(string $path, string $mimeType, string $content): Asset;

    /**
     * Deletes an image that no content mentions.
     *
     * @param string $path
     * @return bool
     */
    public function delete(string $path): bool;
}
