<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Media;

class Asset
{
    public function __construct(
        private readonly string $path,
        private readonly int $size,
        private readonly string $modifiedAt,
        private readonly ?int $width,
        private readonly ?int $height,
        private readonly ?string $sha256,
        private readonly ?int $galleryId,
    ) {
    }

    /**
     * Below pub/media.
     *
     * @return string
     */
    public function getPath(): string
    {
        return $this->path;
    }

    /** @return int */
    public function getSize(): int
    {
        return $this->size;
    }

    /** @return string */
    public function getModifiedAt(): string
    {
        return $this->modifiedAt;
    }

    /** @return int|null */
    public function getWidth(): ?int
    {
        return $this->width;
    }

    /** @return int|null */
    public function getHeight(): ?int
    {
        return $this->height;
    }

    /**
     * Like the width and height, it is left out of a list, which reads no file.
     *
     * @return string|null
     */
    public function getSha256(): ?string
    {
        return $this->sha256;
    }

    /**
     * Its id in the index of Magento's newer gallery, if that knows it.
     *
     * @return int|null
     */
    public function getGalleryId(): ?int
    {
        return $this->galleryId;
    }
}
