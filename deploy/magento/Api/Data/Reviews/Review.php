<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Reviews;

class Review
{
    public function __construct(
        private readonly int $id,
        private readonly int $statusId,
        private readonly string $createdAt,
        private readonly ?string $sku,
        private readonly ?string $productName,
        private readonly array $storeIds,
        private readonly string $nickname,
        private readonly ?int $customerId,
        private readonly string $title,
        private readonly string $detail,
        private readonly array $votes,
        private readonly ?int $productReviewCount,
        private readonly ?int $productRatingPercent,
    ) {
    }

    /** @return int */
    public function getId(): int
    {
        return $this->id;
    }

    /** @return int */
    public function getStatusId(): int
    {
        return $this->statusId;
    }

    /** @return string */
    public function getCreatedAt(): string
    {
        return $this->createdAt;
    }

    /** @return string|null */
    public function getSku(): ?string
    {
        return $this->sku;
    }

    /** @return string|null */
    public function getProductName(): ?string
    {
        return $this->productName;
    }

    /**
     * The views that show it once it is approved.
     *
     * @return int[]
     */
    public function getStoreIds(): array
    {
        return $this->storeIds;
    }

    /** @return string */
    public function getNickname(): string
    {
        return $this->nickname;
    }

    /** @return int|null */
    public function getCustomerId(): ?int
    {
        return $this->customerId;
    }

    /** @return string */
    public function getTitle(): string
    {
        return $this->title;
    }

    /** @return string */
    public function getDetail(): string
    {
        return $this->detail;
    }

    /** @return \Storehand\Companion\Api\Data\Reviews\Vote[] */
    public function getVotes(): array
    {
        return $this->votes;
    }

    /**
     * The product's approved reviews, as summed up for the first of those views.
     *
     * @return int|null
     */
    public function getProductReviewCount(): ?int
    {
        return $this->productReviewCount;
    }

    /** @return int|null */
    public function getProductRatingPercent(): ?int
    {
        return $this->productRatingPercent;
    }
}
