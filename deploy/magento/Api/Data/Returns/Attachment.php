<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

class Attachment
{
    public function __construct(
        private readonly int $id,
        private readonly string $name,
        private readonly int $size,
        private readonly string $mimeType,
        private readonly ?int $commentId,
        private readonly string $createdAt,
    ) {
    }

    /** @return int */
    public function getId(): int
    {
        return $this->id;
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return int */
    public function getSize(): int
    {
        return $this->size;
    }

    /** @return string */
    public function getMimeType(): string
    {
        return $this->mimeType;
    }

    /** @return int|null */
    public function getCommentId(): ?int
    {
        return $this->commentId;
    }

    /** @return string */
    public function getCreatedAt(): string
    {
        return $this->createdAt;
    }
}
