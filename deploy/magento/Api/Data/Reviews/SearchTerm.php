<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Reviews;

class SearchTerm
{
    public function __construct(
        private readonly string $text,
        private readonly int $storeId,
        private readonly int $popularity,
        private readonly int $resultCount,
        private readonly ?string $redirect,
        private readonly string $updatedAt,
    ) {
    }

    /** @return string */
    public function getText(): string
    {
        return $this->text;
    }

    /** @return int */
    public function getStoreId(): int
    {
        return $this->storeId;
    }

    /** @return int */
    public function getPopularity(): int
    {
        return $this->popularity;
    }

    /**
     * Of the latest search.
     *
     * @return int
     */
    public function getResultCount(): int
    {
        return $this->resultCount;
    }

    /** @return string|null */
    public function getRedirect(): ?string
    {
        return $this->redirect;
    }

    /** @return string */
    public function getUpdatedAt(): string
    {
        return $this->updatedAt;
    }
}
